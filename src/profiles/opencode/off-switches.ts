// The options, subcommands and variables that would leave OpenCode without its guard.
import { existsSync } from "node:fs";
import type { TetherError } from "../../core/errors.ts";
import { findWorkspace, type Workspace } from "../../system/workspace.ts";
import { guardFailure, rejectArguments } from "../kit/launch-checks.ts";
import type { LaunchEnvironment } from "../kit/launch-environment.ts";
import type { OpenCodeArguments } from "./arguments.ts";

export const AGENT = "OpenCode";
const OFF_SWITCHES = {
  "--pure": "turns plugins off",
  "--attach attach": "runs the agent in another process",
  "--mini": "has no API through which to show a hold or resume the agent",
  pr: "switches the branch, and then runs the agent in another process",
  github: "commits and pushes with no tool call",
  "serve web": "serves other programs, whose users would not see a hold",
};

export function cannotGuard(why: string): TetherError {
  return guardFailure(AGENT, why);
}

/** Throws if this launch would have no guard. */
export function rejectOffSwitches(args: OpenCodeArguments, { env, opaqueOption }: LaunchEnvironment): void {
  rejectArguments(AGENT, args, OFF_SWITCHES);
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
