// What would leave Codex without its guard, as far as that shows before it is asked.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { TetherError } from "../../core/errors.ts";
import { names } from "../../core/text.ts";
import { readTextFile } from "../../system/files.ts";
import { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import { realDestination } from "../../system/paths.ts";
import type { Workspace } from "../../system/workspace.ts";
import { guardFailure } from "../kit/trial-runs.ts";
import type { CodexArguments } from "./arguments.ts";

export const AGENT = "Codex";

const ELSEWHERE_FLAGS = ["--cloud", "--remote"];
const ELSEWHERE_COMMANDS = names(
  "agents app app-server cloud debug exec-server mcp-server queue remote-control",
);
const HOOKS_FEATURE = /^(?:codex_)?hooks$/;
const HOOKS_OFF = /^[^#\n]*\b(?:codex_)?hooks["']?\s*=\s*false\b/m;

export function cannotGuard(why: string): TetherError {
  return guardFailure(AGENT, why);
}

export function rejectOffSwitches(args: CodexArguments): void {
  const elsewhere =
    ELSEWHERE_FLAGS.find((flag) => args.has(flag)) ??
    ELSEWHERE_COMMANDS.find((command) => command === args.operands[0]);
  if (elsewhere)
    throw cannotGuard(
      `\`${elsewhere}\` runs the agent where its hooks do not reach. Run that without tether.`,
    );

  const server = process.env.CODEX_EXEC_SERVER_URL;
  if (server && server !== "none")
    throw cannotGuard("CODEX_EXEC_SERVER_URL runs its tools on a server that tether cannot see. Unset it.");

  const [hooksOff] = [
    ...args
      .values("--disable")
      .filter((feature) => HOOKS_FEATURE.test(feature))
      .map((feature) => `\`--disable ${feature}\``),
    ...args.overrides
      .filter((override) => /^\s*features\b/.test(override) && HOOKS_OFF.test(override))
      .map((override) => `\`-c ${override}\``),
    // The trial cannot be given a profile.
    ...args
      .values("--profile")
      .map((name) => join(process.env.CODEX_HOME || join(homedir(), ".codex"), `${name}.config.toml`))
      .filter((file) => HOOKS_OFF.test(readTextFile(file) ?? ""))
      .map((file) => `\`features.hooks = false\` in ${file}`),
  ];
  if (hooksOff) throw cannotGuard(`${hooksOff} switches its hooks off. Leave it out.`);
}

/**
 * The error if `folder` is in another repository, where neither the agent's plans nor its edits would meet
 * those of the agents there.
 */
export async function otherRepositoryFailure(
  folder: string,
  workspace: Workspace,
): Promise<TetherError | undefined> {
  const real = realDestination(resolve(folder));
  if (await new WorktreeFinder(workspace).find(real)) return undefined;
  return cannotGuard(
    `it would work in ${real}, outside this repository, as \`--cd\` or a resumed session can make it. Run \`tether wrap\` there.`,
  );
}
