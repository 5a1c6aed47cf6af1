// The options, subcommands and variables that would leave OpenCode without its guard.
import { existsSync } from "node:fs";
import type { TetherError } from "../../core/errors.ts";
import { findWorkspace, type Workspace } from "../../system/workspace.ts";
import { guardFailure } from "../kit/trial-runs.ts";
import type { OpenCodeArguments } from "./arguments.ts";
import type { LaunchEnvironment } from "./launch-environment.ts";

export const AGENT = "OpenCode";
const ELSEWHERE = "runs the agent in another process";
const FOR_OTHERS = "serves other programs, whose users would not see a hold";
const FLAGS = new Map([
  ["--pure", "turns plugins off"],
  ["--attach", ELSEWHERE],
  ["--mini", "has no API through which to show a hold or resume the agent"],
]);
const SUBCOMMANDS = new Map([
  ["attach", ELSEWHERE],
  ["pr", "switches the branch, and then runs the agent in another process"],
  ["github", "commits and pushes with no tool call"],
  ["serve", FOR_OTHERS],
  ["web", FOR_OTHERS],
  ["acp", FOR_OTHERS],
]);

export function cannotGuard(why: string): TetherError {
  return guardFailure(AGENT, why);
}

/** Throws if this launch would have no guard. */
export function rejectOffSwitches(args: OpenCodeArguments, { env, opaqueOption }: LaunchEnvironment): void {
  const found =
    [...FLAGS].find(([flag]) => args.has(flag)) ??
    [...SUBCOMMANDS].find(([name]) => name === args.operands[0]);
  if (found) throw cannotGuard(`${found.join(" ")}. Leave it out, or run without \`tether wrap\`.`);
  if (!/^(?:|0|false|no?|off)$/i.test(env.OPENCODE_PURE ?? ""))
    throw cannotGuard("OPENCODE_PURE turns plugins off. Unset it.");
  if (opaqueOption) {
    throw cannotGuard(
      `\`env ${opaqueOption}\` may drop the variable that loads tether's plugin. Put it before \`tether wrap\`.`,
    );
  }
}

/**
 * Throws if `folder` is in another repository, which has another master. One that does not exist is for
 * OpenCode to report.
 */
export async function rejectOtherRepository(folder: string, workspace: Workspace): Promise<void> {
  if (!existsSync(folder)) return;
  const { stateFolder } = await findWorkspace(folder);
  if (stateFolder === workspace.stateFolder) return;
  throw cannotGuard(`it would work in ${folder}, outside this repository. Run \`tether wrap\` from there.`);
}
