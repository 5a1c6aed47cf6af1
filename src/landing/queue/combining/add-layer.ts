// Putting one branch's own changes on top of what has been combined so far.
import { without } from "../../../core/text.ts";
import { filesWithNewMarkers } from "../../../system/git/conflict-markers.ts";
import { records } from "../../../system/git/git.ts";
import { topOf } from "../../../system/git/stacks.ts";
import type { Clone } from "../../git/clone.ts";
import { nulSeparated } from "../../git/repository.ts";
import { type Change, changesBetween, pathsBetween } from "../../git/trees.ts";
import { merge } from "../../merging/merge.ts";
import { nameOf, withoutShared } from "../../stacking/foundation.ts";
import type { Remainder } from "../../stacking/landed.ts";
import { isAnyPushed, replay } from "../../stacking/replay.ts";
import { Conflict } from "../../stops.ts";

/** The values of the `merge` attribute with which git loses neither side's change. */
const GITS_OWN_DRIVERS = ["unspecified", "set", "unset", "text", "binary", "union"];

/** A conflict that a branch has in its own files, as markers. */
export class Unresolved extends Conflict {}

export interface Added {
  commit: string;
  /** How it differs from `head`. */
  changes: Change[];
  /** The files that the layer changes, and that a merge driver has kept as `head` has them. */
  leftOut: string[];
}

/** Throws `Conflict` if the layer does not merge, or would bring conflict markers with it. */
export async function addLayer(clone: Clone, head: string, layer: Remainder): Promise<Added> {
  const { repo, history } = clone;
  const rest = await withoutShared(clone, layer, [head]);
  const [ours, theirs] = [history.treeOf(head), history.treeOf(topOf(rest))];
  const { tree, conflicts, staleLockfiles } = await merge(repo, { base: rest.start, ours, theirs });
  if (conflicts.length + staleLockfiles.length > 0)
    throw new Conflict([...conflicts, ...staleLockfiles], null);

  const [commit, changes, marked, changed] = await Promise.all([
    commitLayer(clone, head, layer, rest, tree),
    changesBetween(repo, ours, tree),
    filesWithNewMarkers(repo.worktree, ours, tree),
    repo.hasMergeDriver ? pathsBetween(repo, rest.start, theirs) : [],
  ]);
  if (marked.length > 0) throw new Unresolved(marked, null);
  const unchanged = without(
    changed,
    changes.map(({ path }) => path),
  );
  return { commit, changes, leftOut: await leftOutByDrivers(clone, unchanged, tree, theirs) };
}

/**
 * The commit of the merged tree. A branch's real commits are kept, so git and its children know it as merged. They
 * are copied only where they sit on something that is not landing, such as a parent's snapshot.
 */
async function commitLayer(
  clone: Clone,
  head: string,
  layer: Remainder,
  rest: Remainder,
  tree: string,
): Promise<string> {
  const { repo, history } = clone;
  const top = topOf(layer);
  if (await history.reaches([head], top)) return head;
  const commits = rest.snapshot ? [...rest.commits, rest.snapshot] : rest.commits;
  const sitsOnHead =
    layer.start === history.treeOf(layer.foundation) && (await history.reaches([head], layer.foundation));
  const hasMerges = commits.some((id) => history.get(id).parents.length > 1);
  if (!sitsOnHead && !hasMerges && !(await isAnyPushed(clone, top, commits)))
    return replay(clone, { start: rest.start, commits }, head, tree);

  if (tree === history.treeOf(top) && (await history.reaches([top], head))) return top;
  const message = `Merge branch '${nameOf(layer)}'\n`;
  return history.commit({ tree, parents: [head, top], message, author: repo.user });
}

/** Those of the `unchanged` files that the layer has otherwise, and that a driver of the user's has merged. */
async function leftOutByDrivers(
  { repo }: Clone,
  unchanged: string[],
  merged: string,
  theirs: string,
): Promise<string[]> {
  const differing = new Set(unchanged.length > 0 ? await pathsBetween(repo, merged, theirs) : []);
  const suspects = unchanged.filter((file) => differing.has(file));
  if (suspects.length === 0 || repo.setting("merge.default")) return suspects;
  const input = nulSeparated(suspects);
  // Three records for each file: its path, the attribute's name and its value.
  const answers = records(await repo.output(["check-attr", "-z", "--stdin", "merge"], { input }));
  return suspects.filter((_, index) => !GITS_OWN_DRIVERS.includes(answers[3 * index + 2] ?? ""));
}
