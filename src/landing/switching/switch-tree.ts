// The only step of a sync that changes anything: taking a worktree from one state to another, all or nothing.
import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { fileStamp } from "../../system/files.ts";
import { currentBranch } from "../../system/git/head.ts";
import { stackRef } from "../../system/git/stacks.ts";
import { branchWithId, type Clone } from "../git/clone.ts";
import type { Repository } from "../git/repository.ts";
import { type Change, changesBetween, SUBMODULE } from "../git/trees.ts";
import { Overtaken } from "../stops.ts";
import { checkOutAside } from "./checkout.ts";
import { type Journal, removeJournal, rollBack, withIndexLock, writeJournal } from "./journal.ts";
import { refuseObstacles } from "./obstacles.ts";
import { prepareRefs, type RefTransaction, type RefUpdate } from "./ref-transaction.ts";
import { moveSubmodules, planSubmodules } from "./submodules.ts";
import { makeSwaps } from "./swaps.ts";
import type { TreeState } from "./tree-state.ts";

/** How long a stack outlasts its branch. Until then it can show that the work under it has landed. */
const ORPHANED_STACK_MS = 30 * 24 * 3600_000;

export interface Switch {
  branch: string;
  before: TreeState;
  after: TreeState;
  /** The index's stamp from before anything was read. */
  indexStamp: string;
  /** For the reflog. */
  reason: string;
  dryRun: boolean;
}

/** Returns the files that differ. */
export async function switchTree(clone: Clone, change: Switch): Promise<Change[]> {
  const { repo } = clone;
  const { before, after } = change;
  const isAllStaged = before.staged === before.files && after.staged === after.files;
  const [files, staged = files] = await Promise.all([
    changesBetween(repo, before.files, after.files),
    isAllStaged ? undefined : changesBetween(repo, before.staged, after.staged),
  ]);
  const plainFiles = files.filter((each) => each.after?.mode !== SUBMODULE);
  const stamps = (): string => plainFiles.map(({ path }) => fileStamp(join(repo.worktree, path))).join();
  const checked = stamps();
  await refuseObstacles(repo, plainFiles);
  const submodules = await planSubmodules(repo.worktree, files);
  if (change.dryRun) return files;

  const swaps = await checkOutAside(repo, { before: before.files, after: after.files, files, staged });
  const isUnchanged = (): boolean =>
    stamps() === checked && fileStamp(join(repo.gitFolder, "index")) === change.indexStamp;
  await play(repo, change, { refs: refUpdatesOf(clone, change), swaps, submodules }, isUnchanged);
  await tidyUp(clone, files).catch(() => {});
  return files;
}

/** The refs are locked first, and moved last. If anything fails in between, the journal is played back. */
async function play(
  repo: Repository,
  { branch, reason }: Switch,
  journal: Journal,
  isUnchanged: () => boolean,
): Promise<void> {
  const { worktree, scratch } = repo;
  let refs: RefTransaction | undefined;
  let hasBegun = false;
  try {
    writeJournal(scratch, journal);
    refs = await prepareRefs(repo, journal.refs, reason);
    const isOnBranch = (await currentBranch(worktree)) === branch;
    withIndexLock(worktree, scratch, () => {
      if (!isOnBranch || !isUnchanged())
        throw new Overtaken(`${worktree} keeps changing. Try again once nothing is writing there.`);
      hasBegun = true;
      makeSwaps(journal.swaps, worktree);
    });
    await moveSubmodules(journal.submodules);
    await refs.commit();
  } catch (error) {
    await refs?.abort();
    if (hasBegun) await rollBack(worktree, journal);
    removeJournal(scratch);
    throw error;
  }
  removeJournal(scratch);
}

function refUpdatesOf({ stackIds }: Clone, { branch, before, after }: Switch): RefUpdate[] {
  const head = { ref: `refs/heads/${branch}`, before: before.head, after: after.head };
  const stack = { ref: stackRef(stackIds.get(branch) ?? ""), before: before.record, after: after.record };
  return before.record === after.record ? [head] : [head, stack];
}

/** What the sync is complete without: submodules' empty folders, the index's file times, and forgetting old stacks. */
async function tidyUp(clone: Clone, files: Change[]): Promise<void> {
  const { repo, stacks } = clone;
  if (files.length > 0) await repo.run(["update-index", "-q", "--refresh"]);
  for (const [id, { record, writtenAt }] of stacks) {
    if (!branchWithId(clone, id) && Date.now() - writtenAt > ORPHANED_STACK_MS)
      await repo.run(["update-ref", "-d", stackRef(id), record]);
  }
  for (const { path, after } of files)
    if (after?.mode === SUBMODULE) mkdirSync(join(repo.worktree, path), { recursive: true });
  for (const { path, before, after } of files)
    if (before?.mode === SUBMODULE && !after) rmdirSync(join(repo.worktree, path));
}
