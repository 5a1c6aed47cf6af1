// From a branch on the command line to the last thing that can be taken back on it.
import { TetherError } from "../../../core/errors.ts";
import { withRecords } from "../../../harness/records.ts";
import { QueueStore } from "../../../landing/queue/store.ts";
import type { MasterClient } from "../../../protocol/client.ts";
import { canBeName } from "../../../session/user-messages.ts";
import { commonGitFolder, type Workspace } from "../../../system/workspace.ts";
import { worktreeCalled } from "../../names/meaning.ts";

/** For a branch, the id of its landing or of the last loss or sync in its worktree, whichever is later. Any other name is an id. */
export async function idToUndo(master: MasterClient, workspace: Workspace, name: string): Promise<string> {
  const gitFolder = commonGitFolder(workspace);
  if (!gitFolder || !canBeName(name)) return name;
  const holder = await worktreeCalled(gitFolder, name);
  const snapshot = holder && (await master.request("lastUndoableIn", { worktree: holder.root }));
  const landing = await withRecords(workspace.worktree, ({ database }) => {
    const store = new QueueStore(database);
    const standing = store.latestOf(name)?.standing;
    if (standing?.state === "landed") return store.findLanding(standing.landing);
    const last = store.lastStandingLanding();
    return last?.baseBranch === name ? last : undefined;
  });
  const latest = landing && landing.at >= (snapshot?.at ?? 0) ? landing : snapshot;
  if (latest || !holder) return latest?.id ?? name;
  throw new TetherError(
    `${name} has no loss, sync or landing to undo. Run \`tether snapshots\` to list what can be restored.`,
  );
}
