// Has the master keep the tree on which a run starts, so that the run can be replayed.
import type { MasterClient } from "../../protocol/client.ts";
import type { Logger } from "../../system/logger.ts";
import { commonGitFolder } from "../../system/workspace.ts";
import type { HarnessJob } from "../job.ts";

/** Does nothing once the job has made a step, or outside git. It never rejects: the job only cannot be replayed. */
export async function keepStartingTree(
  { records, root, workspace }: HarnessJob,
  { master, log, signal }: { master: MasterClient; log: Logger; signal: AbortSignal },
): Promise<void> {
  try {
    if (!commonGitFolder(workspace) || records.sessions.turns.totalsOf(root.id).steps > 0) return;
    while (
      !signal.aborted &&
      (await master.request("keepStart", { run: root.id, worktree: workspace.worktree }))
    );
  } catch (error) {
    log.warn({ err: error }, "a run's starting tree was not kept");
  }
}
