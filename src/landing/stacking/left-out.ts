// Files that a snapshot took, and that the parent left out when it committed or landed. They were never meant to land.
import { currentBranch } from "../../system/git/head.ts";
import { type Layer, topOf } from "../../system/git/stacks.ts";
import { gitStatus } from "../../system/git/status.ts";
import { isCheckout } from "../../system/paths.ts";
import type { Clone } from "../git/clone.ts";
import { type Change, changesBetween, pathsBetween, withPathsOf } from "../git/trees.ts";
import { baseCommitsSince, findLanding } from "./landed.ts";
import { commitSnapshot } from "./snapshot.ts";

/** The branch that is being synced, as far as it decides what is left out. */
export interface Taker {
  /** The base commit that it has so far. */
  base: string;
  /** The files that it, or any work in its stack but this layer, has changed. Those stay. */
  changedBesides(layer: Layer): Promise<string[]>;
}

/** A layer that has just been taken again, without what its branch has left out of an `earlier` snapshot. */
export async function withoutLeftOut(
  clone: Clone,
  layer: Layer,
  earlier: Layer,
  taker: Taker,
): Promise<Layer> {
  const { repo } = clone;
  if (!layer.snapshot) return layer;
  const rest = await changesBetween(repo, layer.tip, layer.snapshot);
  const taken = await changesBetween(repo, earlier.tip, topOf(earlier));
  const isDone =
    ((await hasCommittedSome(clone, layer, earlier, taken, rest)) ||
      (await hasJustLanded(clone, earlier, taker))) &&
    !(await hasMoreToCommit(layer, rest));
  const marks = new Set([...(earlier.leftOut ?? []), ...(isDone ? taken.map(markOf) : [])]);
  const leftOut = await unchangedByOthers(
    rest.filter((change) => marks.has(markOf(change))),
    layer,
    taker,
  );
  return without(clone, layer, leftOut, earlier);
}

/** A layer whose branch is gone, without the files of its snapshot that the base lacks, if the base has all the rest. */
export async function asItLanded(clone: Clone, layer: Layer, taker: Taker): Promise<Layer> {
  const { repo, history } = clone;
  if (!layer.snapshot) return layer;
  const news = await baseCommitsSince(clone, layer.base, history.baseTips);
  const inBase = new Set(news.flatMap(({ files }) => files));
  const lacking = (await changesBetween(repo, layer.tip, layer.snapshot)).filter(
    ({ path }) => !inBase.has(path),
  );
  if (lacking.length === 0) return layer;
  const landing = await findLanding(clone, await without(clone, layer, lacking, layer), history.baseTips);
  return landing?.isWhole
    ? without(clone, layer, await unchangedByOthers(lacking, layer, taker), layer)
    : layer;
}

/** Whether a file that was `taken` as uncommitted has gone into a commit, and is not among the `rest`. */
async function hasCommittedSome(
  { repo }: Clone,
  layer: Layer,
  earlier: Layer,
  taken: Change[],
  rest: Change[],
): Promise<boolean> {
  const committed = await pathsBetween(repo, earlier.tip, layer.tip);
  return taken.some(({ path }) => committed.includes(path) && rest.every((each) => each.path !== path));
}

/** Whether the commits under a snapshot have landed since it was taken. */
async function hasJustLanded(clone: Clone, earlier: Layer, { base }: Taker): Promise<boolean> {
  const landing = await findLanding(clone, { ...earlier, snapshot: null }, clone.history.baseTips);
  return landing?.isWhole === true && !(await clone.history.reaches([base], landing.at));
}

/** Work is often committed piece by piece. It is not all in while a tracked file of it is still modified. */
async function hasMoreToCommit({ worktree, branch }: Layer, rest: Change[]): Promise<boolean> {
  if (!worktree || !isCheckout(worktree) || (await currentBranch(worktree)) !== branch) return false;
  const { modified } = await gitStatus(worktree);
  return rest.some(({ path }) => modified.includes(path));
}

async function unchangedByOthers(changes: Change[], layer: Layer, taker: Taker): Promise<Change[]> {
  const builtOn = changes.length > 0 ? await taker.changedBesides(layer) : [];
  return changes.filter(({ path }) => !builtOn.includes(path));
}

async function without(clone: Clone, layer: Layer, changes: Change[], earlier: Layer): Promise<Layer> {
  const { repo, history } = clone;
  if (changes.length === 0) return layer;
  const paths = changes.map(({ path }) => path);
  const tree = await withPathsOf(repo, history.treeOf(topOf(layer)), history.treeOf(layer.tip), paths);
  const snapshot = await commitSnapshot(clone, layer, layer.tip, tree, earlier);
  return { ...layer, snapshot, leftOut: changes.map(markOf) };
}

/** Names one version of a file. A file that is written again is new work. */
function markOf({ path, after }: Change): string {
  return `${after?.id ?? "removed"} ${path}`;
}
