// Running the `worktree_setup` commands.
import { stripVTControlCharacters } from "node:util";
import { cutMiddle } from "../../../core/text.ts";
import { withoutLocatingVariables } from "../../../system/git/git.ts";
import type { SandboxPolicy } from "../../../system/sandbox/policy.ts";
import { openSandbox } from "../../../system/sandbox/sandbox.ts";
import type { Settings } from "../../../system/settings/settings.ts";
import type { Workspace } from "../../../system/workspace.ts";

const LONGEST_OUTPUT = 2000;

export const UNTRUSTED_SETUP =
  "the worktree_setup of tether.yaml was not run. Read it, and run `tether trust`.";

/** How the set-up runs. With no policy, that is in the user's own environment. */
export interface SetupOptions {
  signal?: AbortSignal;
  policy?: SandboxPolicy;
}

/** Runs each command at the worktree's root. Throws, with its output, at the first that fails. */
export async function runSetup(
  workspace: Workspace,
  { worktreeSetup, gateTimeoutMs: timeoutMs }: Settings,
  { signal, policy }: SetupOptions = {},
): Promise<void> {
  if (worktreeSetup.length === 0) return;
  const cwd = workspace.worktree;
  const sandbox = await openSandbox({ policy, workspace, cwd, env: withoutLocatingVariables(process.env) });
  try {
    for (const command of worktreeSetup) {
      const { ending, exitCode, output } = await sandbox.run(command, { timeoutMs, signal });
      if (exitCode === 0) continue;
      const outcome = {
        exited: `exited with ${exitCode}`,
        "timed out": `did not end within gate_timeout, ${timeoutMs / 1000} s,`,
        aborted: "was interrupted",
        "not started": "could not be started",
      }[ending];
      const shown = cutMiddle(stripVTControlCharacters(output), LONGEST_OUTPUT, 0.25);
      throw new Error(`the worktree_setup \`${command}\` ${outcome} in ${cwd}.\n${shown}`.trim());
    }
  } finally {
    sandbox.close();
  }
}
