// The reasons for which an agent is not started, as it would have no guard. `agent` is its name for people, such
// as "Claude Code".
import { resolve } from "node:path";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { names } from "../../core/text.ts";
import { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import { realDestination } from "../../system/paths.ts";
import type { Workspace } from "../../system/workspace.ts";
import type { AgentArguments } from "./arguments.ts";

export function guardFailure(agent: string, why: string): TetherError {
  return new TetherError(`cannot guard ${agent}: ${why}`, ExitCode.guardMissing);
}

/**
 * Throws if the command line has one of these options or subcommands. A key is one of them, or several with space
 * between, and its value says what each does, as in "turns hooks off".
 */
export function rejectArguments(
  agent: string,
  args: AgentArguments,
  offSwitches: Record<string, string>,
): void {
  for (const [key, why] of Object.entries(offSwitches)) {
    const found = names(key).find((name) =>
      name.startsWith("-") ? args.has(name) : name === args.subcommand,
    );
    if (found) throw guardFailure(agent, `${found} ${why}. Leave it out, or run without \`tether wrap\`.`);
  }
}

/**
 * The error if `folder` is in another repository, where neither the agent's plans nor its edits would meet
 * those of the agents there.
 */
export async function otherRepositoryFailure(
  agent: string,
  folder: string,
  workspace: Workspace,
): Promise<TetherError | undefined> {
  const real = realDestination(resolve(folder));
  if (await new WorktreeFinder(workspace).find(real)) return undefined;
  return guardFailure(
    agent,
    `it would work in ${real}, outside this repository, as an option or a resumed session can make it. Run \`tether wrap\` there.`,
  );
}

/** The error for a prompt that shows in the transcript with no hook having come. A trial can miss the cause. */
export function silentHooksFailure(agent: string): TetherError {
  return guardFailure(
    agent,
    "it took a prompt without calling its hooks, so it was stopped. Check `git status`, then run `tether doctor`.",
  );
}
