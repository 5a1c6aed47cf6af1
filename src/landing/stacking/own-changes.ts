// Carrying a worktree's uncommitted changes over to its new commit. What was staged stays so, and so does what was not.
import { unique } from "../../core/text.ts";
import type { Layer } from "../../system/git/stacks.ts";
import type { Clone } from "../git/clone.ts";
import { pathsBetween, withPathsOf } from "../git/trees.ts";
import { type Merged, merge } from "../merging/merge.ts";
import type { TreeState } from "../switching/tree-state.ts";
import { findAnyLanding } from "./landed-within.ts";
import type { Committed } from "./own-commits.ts";
import type { Restacked } from "./restack.ts";

/** The files as they are to be, and the tree of the index, which has no markers. */
export interface Carried extends Merged {
  staged: string;
  /** Files that merge, whose staged version is another and does not. No marker could show that. */
  stagedConflicts: string[];
}

export async function carryUncommitted(
  clone: Clone,
  own: Layer,
  { stack, ownLayer }: Restacked,
  committed: Committed,
  before: TreeState,
): Promise<Carried> {
  const { repo, history } = clone;
  const foundation = history.treeOf(stack.foundation);
  const onCommit = { base: committed.before, ours: committed.tree };
  const nowInLayer = await pathsBetween(repo, history.treeOf(own.tip), committed.before);
  const stagedBefore = await withPathsOf(repo, before.staged, committed.before, nowInLayer);
  const staged = await merge(repo, { ...onCommit, theirs: stagedBefore });

  const mergeFrom = (base: string): Promise<Merged> =>
    merge(repo, { base, ours: foundation, theirs: before.files });
  let files = staged;
  if (committed.conflicts.length > 0) files = await mergeFrom(committed.rest.start);
  else if (before.files !== stagedBefore) files = await merge(repo, { ...onCommit, theirs: before.files });
  const landed =
    files.conflicts.length > 0 && !ownLayer && (await landedPartOf(clone, own, before, stack.base));
  if (landed) files = await mergeFrom(landed);

  const differing = staged.conflicts.length > 0 ? await pathsBetween(repo, stagedBefore, before.files) : [];
  return {
    ...files,
    staleLockfiles: unique([...committed.staleLockfiles, ...files.staleLockfiles]),
    staged: await withPathsOf(repo, staged.tree, committed.tree, staged.conflicts),
    stagedConflicts: staged.conflicts.filter(
      (path) => differing.includes(path) && !files.conflicts.includes(path),
    ),
  };
}

/** The tree with as much of the worktree's changes as has landed, as it does in a branch that had a snapshot of them. */
async function landedPartOf(
  clone: Clone,
  own: Layer,
  now: TreeState,
  base: string,
): Promise<string | undefined> {
  const { history } = clone;
  const snapshot = await history.commit({ tree: now.files, parents: [own.tip], message: "-", isAside: true });
  const work = { ...own, snapshot, takenAt: Number.POSITIVE_INFINITY };
  return (await findAnyLanding(clone, work, await history.forkPoints(base)))?.tree;
}
