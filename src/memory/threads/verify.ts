// Verifies a thread's steps at the user's request, with evidence from the files as they are.
import { isDeepStrictEqual } from "node:util";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { rejectionOf } from "../../gates/rejection.ts";
import { type GateRun, runGate } from "../../gates/run-gate.ts";
import { treeState } from "../../system/git/tree-state.ts";
import { openSandbox } from "../../system/sandbox/sandbox.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import type { Workspace } from "../../system/workspace.ts";
import { requireVersion, type ThreadStore } from "../sqlite/thread-store.ts";
import { requireOpen } from "./states.ts";
import { openSteps, requireSteps, verify } from "./steps.ts";
import { type Thread, withEvidence } from "./thread.ts";
import { workspaceOfThread } from "./thread-workspace.ts";

interface Check {
  command: string;
  signal: AbortSignal;
}

export interface VerifyRequest {
  id: string;
  /** What the user has called it. */
  name?: string;
  which: number[] | "all";
  check: Check | undefined;
  ifVersion: number | undefined;
}

/**
 * Runs the check, if there is one, and verifies the steps. Throws if nothing was verified; the check's result is
 * kept even then.
 */
export async function verifyThread(
  store: ThreadStore,
  here: Workspace,
  request: VerifyRequest,
): Promise<Thread> {
  const { name, which, check } = request;
  let { ifVersion } = request;
  const seen = requireOpen(store.get(request.id), name);
  if (ifVersion !== undefined) requireVersion(seen, ifVersion, name);
  if (which !== "all") requireSteps(seen, which, name);
  const workspace = workspaceOfThread(seen, here);
  const tree = await treeState(workspace);

  if (check) {
    const { result, cause } = await run(
      check,
      workspace,
      workspace.worktree === here.worktree ? process.cwd() : workspace.worktree,
    );
    const keep = (thread: Thread): Thread => withEvidence(thread, { ...result, tree }, { now: Date.now() });
    const { version } = store.update(seen.id, keep, ifVersion);
    ifVersion &&= version;
    if (result.outcome !== "passed") {
      const { account } = rejectionOf(result, cause, "");
      throw new TetherError(`nothing was verified.\n${account}`, ExitCode.gatesFailed);
    }
    if ((await treeState(workspace)) !== tree) {
      throw new TetherError(
        "files changed while the check ran, so nothing was verified. Run it again; if it writes files each time, have git ignore them.",
      );
    }
  }

  const markVerified = (thread: Thread): Thread => {
    if (which === "all" && !isDeepStrictEqual(openSteps(thread), openSteps(seen))) {
      throw new TetherError(
        "the steps changed meanwhile, so nothing was verified. Look at them, and try again.",
      );
    }
    return verify(requireOpen(thread), which, tree, Date.now());
  };
  return store.update(seen.id, markVerified, ifVersion);
}

async function run({ command, signal }: Check, workspace: Workspace, cwd: string): Promise<GateRun> {
  const { gateTimeoutMs: timeoutMs } = await loadSettings(workspace);
  const sandbox = await openSandbox({ policy: undefined, workspace, cwd });
  const ran = await runGate(command, sandbox, { timeoutMs, signal }).finally(() => sandbox.close());
  if (ran) return ran;
  throw new TetherError("the check was interrupted, so nothing was verified.", ExitCode.gatesFailed);
}
