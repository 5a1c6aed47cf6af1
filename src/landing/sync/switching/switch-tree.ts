// The only step of a sync that changes anything: taking a worktree from one state to another, all or nothing.
import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { fileStamp } from "../../../system/files.ts";
import { currentBranch } from "../../../system/git/head.ts";
import { stackRef } from "../../../system/git/stacks.ts";
import { branchWithId, type Clone } from "../git/clone.ts";
import { type Change, changesBetween, SUBMODULE } from "../git/trees.ts";
import { Overtaken } from "../stops.ts";
import type { TreeState } from "../uncommitted.ts";
import { checkOutAside } from "./checkout.ts";
import { beginJournal, endJournal, type Journal, rollBack } from "./journal.ts";
import { refuseObstacles } from "./obstacles.ts";
import { prepareRefs, type RefTransaction, type RefUpdate } from "./ref-transaction.ts";
import { moveSubmodules, planSubmodules } from "./submodules.ts";
import { makeSwaps } from "./swaps.ts";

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
export async function switchTree(clone: Clone, change: Switch): Promise<string[]> {
  const { repo } = clone;
  const { before, after } = change;
  const files = await changesBetween(repo, before.files, after.files);
  const isAllStaged = before.staged === before.files && after.staged === after.files;
  const staged = isAllStaged ? files : await changesBetween(repo, before.staged, after.staged);
  const plainFiles = files.filter((each) => each.after?.mode !== SUBMODULE);
  const stamps = (): string => plainFiles.map(({ path }) => fileStamp(join(repo.worktree, path))).join();
  const checked = stamps();
  await refuseObstacles(repo, plainFiles);
  const submodules = await planSubmodules(repo.worktree, files);
  if (change.dryRun) return files.map(({ path }) => path);

  const swaps = await checkOutAside(repo, { before: before.files, after: after.files, files, staged });
  const journal: Journal = { refs: refUpdatesOf(clone, change), swaps, submodules };
  let refs: RefTransaction | undefined;
  let hasBegun = false;
  try {
    beginJournal(repo.worktree, repo.scratch, journal);
    refs = await prepareRefs(repo, journal.refs, change.reason);
    const isOnBranch = (await currentBranch(repo.worktree)) === change.branch;
    if (!isOnBranch || stamps() !== checked || fileStamp(join(repo.gitFolder, "index")) !== change.indexStamp)
      throw new Overtaken(`${repo.worktree} keeps changing. Sync again once nothing is writing there.`);
    hasBegun = true;
    makeSwaps(swaps, repo.worktree);
    await moveSubmodules(submodules);
    await refs.commit();
  } catch (error) {
    await refs?.abort();
    if (hasBegun) await rollBack(repo.worktree, journal);
    endJournal(repo.worktree, repo.scratch);
    throw error;
  }
  endJournal(repo.worktree, repo.scratch);
  await tidyUp(clone, files).catch(() => {});
  return files.map(({ path }) => path);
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
