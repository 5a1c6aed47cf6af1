// Work that landed inside a branch that was stacked on it. If that branch changed the same lines and was squashed,
// no commit of the base has the work as it was, and only the clone's stacks can tell that it is there.
import { commitsNamedBy, type Layer, type StoredStack, topOf } from "../../../system/git/stacks.ts";
import { branchWithId, type Clone, tipOf } from "../git/clone.ts";
import { looseCommitsSince } from "../git/loose-commits.ts";
import { merge } from "../merging/merge.ts";
import { findLanding, type Landing, remainderOf } from "./landing.ts";
import { readOwnWork } from "./own-work.ts";

const MOST_LOST_COMMITS = 20;
/** A commit's time is in whole seconds, and a file's can lag. */
const CLOCK_SLACK_MS = 2000;

/** How much of a layer the commits up to `tips` have, by itself or within another branch. */
export async function findAnyLanding(
  clone: Clone,
  layer: Layer,
  tips: string[],
): Promise<Landing | undefined> {
  const { history } = clone;
  const landing = await findLanding(clone, layer, tips);
  if (landing?.isWhole || tips.every((tip) => tip === layer.base)) return landing;
  const versions = versionsOf(clone, layer);
  if (versions.length === 0) return landing;
  const tip = await tipThatConflicts(clone, remainderOf(clone, layer, landing).start, layer, tips);
  if (!tip) return landing;

  for (const { holder, version } of versions) {
    if (!(await hasLanded(clone, holder, version, tips))) continue;
    const whole = { at: tip, tree: history.treeOf(topOf(layer)), commitsLeft: [], isWhole: true };
    if (supersedes(version, layer)) return whole;
    for (const state of [version.tip, topOf(version)]) {
      const tree = await onFoundationOf(clone, layer, version, state);
      if (tree === whole.tree) return whole;
      if (!tree || (await tipThatConflicts(clone, tree, layer, [tip]))) continue;
      const lastLanded = layer.commits.findLastIndex((id) => id === state || history.treeOf(id) === tree);
      const commitsLeft = layer.commits.slice(lastLanded + 1).filter((id) => !version.commits.includes(id));
      return { at: tip, tree, commitsLeft, isWhole: false };
    }
  }
  return landing;
}

/** The first of `tips` on which the layer's changes from the tree `start` on cannot be put. */
export async function tipThatConflicts(
  { repo, history }: Clone,
  start: string,
  layer: Layer,
  tips: string[],
): Promise<string | undefined> {
  for (const tip of await history.latestOf(tips)) {
    const sides = { base: start, ours: history.treeOf(tip), theirs: history.treeOf(topOf(layer)) };
    if ((await merge(repo, sides, { isTrial: true })).conflicts.length > 0) return tip;
  }
  return undefined;
}

/** Each state of this work that a stack has taken in, the latest first, with the id of that stack. */
function versionsOf({ stacks }: Clone, { id, round }: Layer): { holder: string; version: Layer }[] {
  return [...stacks]
    .flatMap(([holder, { stack }]) =>
      [...stack.layers, ...stack.landed].map((version) => ({ holder, version })),
    )
    .filter(({ version }) => version.id === id && version.round === round)
    .sort((one, other) => other.version.takenAt - one.version.takenAt);
}

/** Whether a version has landed: as its holder has noted, by itself, or with the holder's own work. */
async function hasLanded(clone: Clone, holder: string, version: Layer, tips: string[]): Promise<boolean> {
  const stored = clone.stacks.get(holder);
  if (!stored) return false;
  const { stack } = stored;
  await clone.history.load(commitsNamedBy(stack));
  if (stack.landed.includes(version)) return clone.history.reaches(tips, stack.base);
  if ((await findLanding(clone, version, tips))?.isWhole) return true;
  for (const above of stack.layers.slice(stack.layers.indexOf(version) + 1)) {
    const isOnIt = await clone.history.reaches([above.foundation], topOf(version));
    if (isOnIt && (await findLanding(clone, above, tips))) return true;
  }
  const branch = branchWithId(clone, holder);
  const tip = branch && tipOf(clone, branch);
  const own = branch && tip ? await readOwnWork(clone, branch, tip, stack) : undefined;
  if (own?.layers.includes(version)) return !!(await findLanding(clone, { ...own, snapshot: null }, tips));
  return hasLandedInLostCommits(clone, stored, version, tips);
}

/** The same for a holder that has been deleted or reset, from the commits that were made on the version or a copy. */
async function hasLandedInLostCommits(
  clone: Clone,
  { stack, writtenAt }: StoredStack,
  version: Layer,
  tips: string[],
): Promise<boolean> {
  const { repo, history } = clone;
  const loose = await looseCommitsSince(repo, writtenAt - CLOCK_SLACK_MS);
  await history.load(loose);
  const labelOf = (id: string): string => `${history.get(id).author.date} ${history.get(id).message}`;
  const isOnVersion = (id: string): boolean =>
    [...history.unlanded([id])].slice(0, -1).some((each) => labelOf(each) === labelOf(topOf(version)));
  for (const tip of loose.filter(isOnVersion).slice(0, MOST_LOST_COMMITS)) {
    const [base = stack.base] = await history.forkPoints(tip);
    const foundation = (await history.reaches([tip], stack.foundation)) ? stack.foundation : base;
    if (await findLanding(clone, { base, foundation, commits: [tip], tip, snapshot: null }, tips))
      return true;
  }
  return false;
}

/** Whether a version is a later snapshot of the same uncommitted files. */
function supersedes(version: Layer, layer: Layer): boolean {
  const hasItsFiles = layer.files.every((file) => version.files.includes(file));
  return version.tip === layer.tip && version.takenAt >= layer.takenAt && hasItsFiles;
}

/** The tree of one state of a version, moved to the foundation that the layer has now. */
export async function onFoundationOf(
  { repo, history }: Clone,
  layer: Layer,
  version: Layer,
  state: string,
): Promise<string | undefined> {
  const [base, ours] = [history.treeOf(version.foundation), history.treeOf(layer.foundation)];
  const moved = await merge(repo, { base, ours, theirs: history.treeOf(state) }, { isTrial: true });
  return moved.conflicts.length === 0 ? moved.tree : undefined;
}
