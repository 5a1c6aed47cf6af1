// The tree on which a run started, for a replay to start on too. Its uncommitted files are a snapshot, and a ref keeps
// its commit from `git gc`, as its branch may be rebased or deleted.
import { join } from "node:path";
import { TetherError } from "../../core/errors.ts";
import { listSome, without } from "../../core/text.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import { gitOutput } from "../../system/git/git.ts";
import type { SnapshotStore } from "../sqlite/snapshot-store.ts";
import type { Histories } from "./histories.ts";
import { filesOf } from "./listing.ts";
import { currentVersion } from "./look.ts";
import type { Heads } from "./records.ts";
import { writeBack } from "./write-back.ts";

const REFS = "refs/tether/starts/";

/** False if a sync has begun in the worktree. */
export async function keepStart(
  histories: Histories,
  ledger: Ledger,
  { run, worktree }: OperationParams<"keepStart">,
): Promise<boolean> {
  const { store } = histories.parts;
  const snapshot = await histories.use(worktree, async (history) => {
    if (store.syncIn(worktree)) return undefined;
    await history.update(ledger, [], true);
    return store.transact(() => {
      // A run that failed before its first step starts anew.
      store.removeSnapshot(run);
      return history.addSnapshot({ id: run, before: "run", commits: history.heads?.commits ?? {} });
    });
  });
  const commit = snapshot?.commits?.["."];
  if (commit) await keepCommit(worktree, commit, store);
  return snapshot !== undefined;
}

export async function restoreStart(
  histories: Histories,
  { run, into }: OperationParams<"restoreStart">,
): Promise<Heads["commits"]> {
  const { store, versions } = histories.parts;
  const snapshot = store.findSnapshot(run);
  if (!snapshot?.commits)
    throw new TetherError("its starting tree was not recorded, or has been removed with the older snapshots");
  const files = [...filesOf(snapshot, store)];
  const lacking = files.flatMap(([path, version]) => (versions.has(version) ? [] : path));
  if (lacking.length > 0)
    throw new TetherError(
      `its starting tree lacks ${listSome(lacking, 3)}, which could not be kept or has been deleted`,
    );
  if (into === null) return snapshot.commits;

  // Deletions go first, as a file may have taken a folder's place.
  files.sort(([, one], [, other]) => Number(other === "absent") - Number(one === "absent"));
  await histories.use(into, async () => {
    for (const [path, to] of files) {
      const from = await currentVersion(join(into, path), versions);
      if (!(await writeBack(into, { path, from, to }, versions)))
        throw new TetherError(`${path} cannot be written in ${into}`);
    }
  });
  return snapshot.commits;
}

/** Gives a commit its ref, and deletes those whose snapshots have gone. */
async function keepCommit(worktree: string, commit: string, store: SnapshotStore): Promise<void> {
  const listed = await gitOutput(worktree, ["for-each-ref", "--format=%(objectname)", REFS]);
  const kept = listed.split("\n").filter(Boolean);
  if (kept.includes(commit)) return;
  const updateRefs = (input: string): Promise<string> =>
    gitOutput(worktree, ["-c", "core.hooksPath=/dev/null", "update-ref", "--stdin"], { input });
  await updateRefs(`update ${REFS}${commit} ${commit}\n`);
  const unused = without(kept, store.startingCommits());
  if (unused.length > 0) await updateRefs(unused.map((each) => `delete ${REFS}${each}\n`).join(""));
}
