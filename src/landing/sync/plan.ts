// Working a sync out, aside: the commit, the index and the files that the worktree is to have.
import { unique } from "../../core/text.ts";
import { assignStackIds, type Layer, recordOf, type Stack, topOf } from "../../system/git/stacks.ts";
import type { StatusOnBranch } from "./bad-states.ts";
import type { Clone } from "./git/clone.ts";
import { pathsBetween, withPathsOf } from "./git/trees.ts";
import { type Merged, merge } from "./merging/merge.ts";
import type { Parent, Synced, SyncRequest } from "./request.ts";
import { nameOf, parentOf, withoutShared } from "./stacking/foundation.ts";
import { findAnyLanding } from "./stacking/landed-within.ts";
import { baseCommitsSince, type Remainder, remainderOf } from "./stacking/landing.ts";
import { idOf } from "./stacking/layers.ts";
import { readOwnWork } from "./stacking/own-work.ts";
import { isAnyPushed, replay } from "./stacking/replay.ts";
import { parentsOf, type Restacked, restack } from "./stacking/restack.ts";
import { Conflict } from "./stops.ts";
import { readTreeState, type TreeState } from "./uncommitted.ts";

export interface Plan {
  before: TreeState;
  after: TreeState;
  report: Omit<Synced, "outcome" | "files" | "undo">;
}

/** What the steps of a plan share. */
interface Planning extends Restacked {
  clone: Clone;
  /** The branch's own work, and the part of it that the new foundation lacks. */
  own: Layer;
  rest: Remainder;
}

/** Undefined if the worktree is up to date. */
export async function planSync(
  clone: Clone,
  request: SyncRequest,
  status: StatusOnBranch,
): Promise<Plan | undefined> {
  const { repo, history } = clone;
  const { own, under } = await readBranch(clone, request, status);
  const restacked = await restack(clone, request, own, under);
  const { stack, ownLayer, taken, landed, dropped } = restacked;
  const isSame =
    stack.foundation === own.foundation && stack.layers.length === under.length && taken.length === 0;
  if (isSame) return undefined;

  const planning = { ...restacked, clone, own, rest: await restOfOwnWork(clone, own, restacked) };
  const foundation = history.treeOf(stack.foundation);
  const { start } = planning.rest;
  const committed = await merge(repo, {
    base: start,
    ours: foundation,
    theirs: history.treeOf(topOf(ownLayer ?? own)),
  });
  // No marker is committed: such a file is committed as it comes in, and the markers are a change to that.
  const tree = await withPathsOf(repo, committed.tree, foundation, committed.conflicts);
  const before = await readTreeState(clone, status, async () => [
    ...(await pathsBetween(repo, history.treeOf(own.tip), tree)),
    ...(ownLayer?.files ?? []),
  ]);
  const { staged, files } = await carryUncommitted(planning, before, committed, tree);
  const conflicts = unique([...committed.conflicts, ...files.conflicts]);
  if (conflicts.length > 0 && request.onConflict === "change nothing")
    throw new Conflict(conflicts, await parentThatChanged(planning, conflicts));

  const head = await commitOwnWork(planning, tree, committed.conflicts.length > 0);
  const record = before.record || stack.layers.length > 0 ? await writeRecord(clone, stack) : null;
  return {
    before,
    after: { head, staged, files: files.tree, record },
    report: {
      taken: parentsOf(taken),
      landed: parentsOf(landed),
      dropped: parentsOf(dropped),
      baseCommits: await countBaseCommits(clone, own.base, stack.base),
      conflicts: files.conflicts,
      staleLockfiles: unique([restacked, committed, files].flatMap((each) => each.staleLockfiles)),
    },
  };
}

/** The branch's own work as a layer, and the layers under it. */
async function readBranch(
  clone: Clone,
  { worktree, add, dryRun }: SyncRequest,
  { branch, head }: StatusOnBranch,
): Promise<{ own: Layer; under: Layer[] }> {
  const involved = add.length > 0 ? [branch, ...add.flatMap((parent) => parent.branch ?? [])] : [];
  const nameless = unique(involved).filter(
    (name) => clone.refs.has(`refs/heads/${name}`) && !clone.stackIds.has(name),
  );
  if (nameless.length > 0 && !dryRun) clone.stackIds = await assignStackIds(worktree, nameless);

  const self = { intent: null, worktree, branch, files: [] };
  const id = idOf(clone, self);
  await clone.history.load([
    head,
    ...add.flatMap((parent) => clone.refs.get(`refs/heads/${parent.branch}`)?.commit ?? []),
  ]);
  const { layers, ...work } = await readOwnWork(clone, branch, head, clone.stacks.get(id)?.stack);
  return { own: { ...self, ...work, id, snapshot: null, takenAt: Date.now() }, under: layers };
}

async function restOfOwnWork(clone: Clone, own: Layer, { stack, ownLayer }: Restacked): Promise<Remainder> {
  if (ownLayer) return { ...own, commits: [], start: clone.history.treeOf(topOf(ownLayer)) };
  const landing = await findAnyLanding(clone, own, await clone.history.forkPoints(stack.base));
  return withoutShared(clone, remainderOf(clone, own, landing), [stack.foundation]);
}

/** The index and the files, with the changes that they had, now on the committed `tree`. */
async function carryUncommitted(
  { clone, own, ownLayer, rest, stack }: Planning,
  before: TreeState,
  committed: Merged,
  tree: string,
): Promise<{ staged: string; files: Merged }> {
  const { repo, history } = clone;
  const [base, foundation] = [history.treeOf(topOf(ownLayer ?? own)), history.treeOf(stack.foundation)];
  const nowCommitted = await pathsBetween(repo, history.treeOf(own.tip), base);
  const stagedBefore = await withPathsOf(repo, before.staged, base, nowCommitted);
  const staged = await merge(repo, { base, ours: tree, theirs: stagedBefore });

  const sides =
    committed.conflicts.length > 0 ? { base: rest.start, ours: foundation } : { base, ours: tree };
  const isAllStaged = before.files === stagedBefore && committed.conflicts.length === 0;
  let files = isAllStaged ? staged : await merge(repo, { ...sides, theirs: before.files });
  if (files.conflicts.length > 0 && !ownLayer) {
    // The uncommitted work may itself have landed, in a branch that had a snapshot of it.
    const snapshot = await history.commit({
      tree: before.files,
      parents: [own.tip],
      message: "-",
      isAside: true,
    });
    const work = { ...own, snapshot, takenAt: Number.POSITIVE_INFINITY };
    const landing = await findAnyLanding(clone, work, await history.forkPoints(stack.base));
    if (landing) files = await merge(repo, { base: landing.tree, ours: foundation, theirs: before.files });
  }
  // A staged version that conflicts is not lost unseen: it is a conflict, unless the file has the same.
  const onlyStaged = staged.conflicts.length > 0 ? await pathsBetween(repo, stagedBefore, before.files) : [];
  const lost = staged.conflicts.filter(
    (path) => onlyStaged.includes(path) && !files.conflicts.includes(path),
  );
  if (lost.length > 0) throw new Conflict(lost, null);
  return { staged: await withPathsOf(repo, staged.tree, tree, staged.conflicts), files };
}

/** The branch's new tip. Its commits are replayed, unless that would rewrite what must stay: then it is a merge. */
async function commitOwnWork(planning: Planning, tree: string, hasConflicts: boolean): Promise<string> {
  const { clone, own, rest, stack } = planning;
  const { history } = clone;
  if (tree === history.treeOf(own.tip) && stack.foundation === own.foundation) return own.tip;
  const staying = history.unlanded([stack.foundation]);
  const leaving = [...history.unlanded([own.tip])].filter((id) => !staying.has(id));
  const isOnIt =
    rest.commits.length > 0 && history.get(rest.commits[0] ?? "").parents.join() === stack.foundation;
  if (isOnIt && tree === history.treeOf(own.tip)) return own.tip;

  const hasMerges = rest.commits.some((id) => history.get(id).parents.length > 1);
  if (!(hasConflicts || hasMerges || (await isPublished(clone, own, leaving))))
    return replay(clone, rest, stack.foundation, tree);
  const names = unique([
    ...planning.taken.map(nameOf),
    ...(stack.base === own.base ? [] : [clone.baseBranch]),
  ]);
  const message = `Merge ${names.join(", ") || clone.baseBranch} into ${own.branch}\n`;
  return history.commit({
    tree,
    parents: unique([own.tip, stack.foundation]),
    message,
    author: clone.repo.user,
  });
}

/** Whether a commit that would leave the branch is its own and pushed, or is a parent's and was pushed with it. */
async function isPublished(clone: Clone, own: Layer, leaving: string[]): Promise<boolean> {
  if (leaving.length === 0) return false;
  const { repo, refs, history } = clone;
  const upstream = repo.setting(`branch.${own.branch}.merge`)?.replace(/^refs\/heads\//, "");
  const isParent = clone.stacks
    .get(own.id)
    ?.stack.layers.some(({ branch }) => branch?.endsWith(`/${upstream}`));
  const names = [own.branch, isParent ? undefined : upstream];
  const pushed = [...refs].flatMap(([ref, { commit }]) =>
    names.includes(/^refs\/remotes\/[^/]+\/(.+)$/.exec(ref)?.[1] ?? "") ? commit : [],
  );
  await history.load(pushed);
  const onRemote = history.unlanded(pushed);
  const ownLeaving = leaving.filter((id) => own.commits.includes(id));
  return leaving.some((id) => onRemote.has(id)) || isAnyPushed(clone, own.tip, ownLeaving);
}

/** The parent that brought a change to one of these files. Null if it was the base branch. */
async function parentThatChanged(
  { clone, taken, dropped }: Planning,
  files: string[],
): Promise<Parent | null> {
  for (const layer of [...dropped, ...taken].reverse()) {
    const changed = await pathsBetween(clone.repo, layer.foundation, topOf(layer));
    if (changed.length === 0 || files.some((file) => changed.includes(file))) return parentOf(layer);
  }
  return null;
}

async function countBaseCommits(clone: Clone, before: string, after: string): Promise<number> {
  return (await baseCommitsSince(clone, before, await clone.history.forkPoints(after))).length;
}

function writeRecord({ repo, history }: Clone, stack: Stack): Promise<string> {
  const tree = history.treeOf(stack.foundation);
  return history.commit({ ...recordOf(stack), tree, author: repo.user, isAside: true });
}
