// Work that landed in a form that its branch no longer shows: inside a branch that was stacked on it, its holder, or
// before it was amended. If the same lines differ, only the clone's stacks and reflogs can tell that it is there.
import { unique } from "../../core/text.ts";
import { commitsNamedBy, type Layer, type StoredStack, topOf } from "../../system/git/stacks.ts";
import { branchWithId, type Clone, tipOf } from "../git/clone.ts";
import { looseCommitsSince } from "../git/loose-commits.ts";
import { pathsBetween, withPathsOf } from "../git/trees.ts";
import { merge } from "../merging/merge.ts";
import { baseCommitsSince, findLanding, type Landing, remainderOf, type Work } from "./landed.ts";
import { readOwnWork } from "./own-work.ts";

const MOST_LOST_COMMITS = 20;
/** A commit's time is in whole seconds, and a file's can lag. */
const CLOCK_SLACK_MS = 2000;

/** One state of a piece of work, and the stack that took it in. */
interface Held {
  version: Layer;
  holder: StoredStack & { id: string };
}

/** How much of a layer the commits up to `tips` have, by itself or within another branch. */
export async function findAnyLanding(
  clone: Clone,
  layer: Layer,
  tips: string[],
): Promise<Landing | undefined> {
  const { history } = clone;
  const landing = await findLanding(clone, layer, tips);
  if (landing?.isWhole) return landing;
  const at = await tipThatConflicts(clone, remainderOf(clone, layer, landing).start, layer, tips);
  if (!at) return landing;

  const commitsLanded = layer.commits.length - (landing?.commitsLeft ?? layer.commits).length;
  for await (const version of landedVersionsOf(clone, layer, commitsLanded, tips)) {
    const tree = await partOf(clone, layer, version);
    if (!tree) continue;
    const lastLanded = layer.commits.findLastIndex((id) => history.treeOf(id) === tree);
    const commitsLeft = layer.commits.slice(lastLanded + 1).filter((id) => !version.commits.includes(id));
    return { at, tree, commitsLeft, isWhole: tree === history.treeOf(topOf(layer)) };
  }
  return landing;
}

/** The first of `tips` that has changed a file so that the layer's changes from the tree `start` on conflict. */
export async function tipThatConflicts(
  clone: Clone,
  start: string,
  layer: Layer,
  tips: string[],
): Promise<string | undefined> {
  const { repo, history } = clone;
  const changed = new Set((await baseCommitsSince(clone, layer.base, tips)).flatMap(({ files }) => files));
  for (const tip of changed.size > 0 ? await history.latestOf(tips) : []) {
    const sides = { base: start, ours: history.treeOf(tip), theirs: history.treeOf(topOf(layer)) };
    const { conflicts } = await merge(repo, sides, { isTrial: true });
    if (conflicts.some((path) => changed.has(path))) return tip;
  }
  return undefined;
}

/** The tree of one state of a version, moved to the foundation that the layer has now. */
export async function onFoundationOf(
  { repo, history }: Clone,
  layer: Layer,
  version: Layer,
  state: string,
): Promise<string | undefined> {
  const [ours, theirs] = [history.treeOf(layer.foundation), history.treeOf(state)];
  // That foundation may have the version's first commits by now.
  await history.load(version.commits);
  for (const start of [version.foundation, ...version.commits]) {
    const moved = await merge(repo, { base: history.treeOf(start), ours, theirs }, { isTrial: true });
    if (moved.conflicts.length === 0) return moved.tree;
    if (!(await history.reaches([layer.foundation], version.foundation))) break;
  }
  return undefined;
}

/** The states of this work that have landed, and that go further than its first `commitsLanded` commits. */
async function* landedVersionsOf(
  clone: Clone,
  layer: Layer,
  commitsLanded: number,
  tips: string[],
): AsyncGenerator<Layer> {
  for (const held of versionsOf(clone, layer))
    if (held.version.commits.length >= commitsLanded && (await hasLanded(clone, held, tips)))
      yield held.version;
  for (const former of await formerTipsOf(clone, layer)) {
    const version = { ...layer, commits: [], tip: layer.foundation, snapshot: former, takenAt: 0 };
    if (await findLanding(clone, version, tips)) yield version;
  }
}

/** The commits on the same foundation that a branch was at, and that an amend or a reset has taken off it. */
async function formerTipsOf({ repo, history }: Clone, { branch, foundation, tip }: Layer): Promise<string[]> {
  const reflog = [
    "rev-list",
    "--walk-reflogs",
    `--max-count=${MOST_LOST_COMMITS}`,
    `refs/heads/${branch}`,
    "--",
  ];
  const commits = unique((await repo.run(reflog)).stdout.match(/\w+/g) ?? []);
  await history.load(commits);
  const kept = history.unlanded([tip]);
  const isOnFoundation = (id: string): boolean =>
    [...history.unlanded([id])].some((each) => history.get(each).parents.includes(foundation));
  return commits.filter((id) => !kept.has(id) && isOnFoundation(id));
}

/** Each state of this work that a stack has taken in, the latest first. */
function versionsOf({ stacks }: Clone, { id, round }: Layer): Held[] {
  return [...stacks]
    .map(([id, stored]) => ({ ...stored, id }))
    .flatMap((holder) =>
      [...holder.stack.layers, ...holder.stack.landed].map((version) => ({ holder, version })),
    )
    .filter(({ version }) => version.id === id && version.round === round)
    .sort((one, other) => other.version.takenAt - one.version.takenAt);
}

/** Whether a version has landed: as its holder has noted, by itself, or with work that was done on top of it. */
async function hasLanded(clone: Clone, held: Held, tips: string[]): Promise<boolean> {
  const { stack } = held.holder;
  await clone.history.load(commitsNamedBy(stack));
  if (stack.landed.includes(held.version)) return clone.history.reaches(tips, stack.base);
  if ((await findLanding(clone, held.version, tips))?.isWhole) return true;
  // The changes count from the base, and so include the version's: a commit that landed alone proves nothing.
  for await (const work of workOnTopOf(clone, held))
    if (await findLanding(clone, { ...work, foundation: work.base }, tips)) return true;
  return false;
}

/** The holder's other layers, its own commits, and last any that it has lost by being amended, reset or deleted. */
async function* workOnTopOf(clone: Clone, { version, holder }: Held): AsyncGenerator<Work> {
  const { repo, history } = clone;
  const { stack } = holder;
  for (const above of stack.layers.slice(stack.layers.indexOf(version) + 1))
    if (await history.reaches([above.foundation], topOf(version))) yield above;

  const branch = branchWithId(clone, holder.id);
  const tip = branch && tipOf(clone, branch);
  const own = branch && tip ? await readOwnWork(clone, branch, tip, stack) : undefined;
  if (own?.layers.includes(version)) yield { ...own, snapshot: null };

  const loose = await looseCommitsSince(repo, holder.writtenAt - CLOCK_SLACK_MS);
  await history.load(loose);
  const tops = await copiesOf(clone, version, [...history.unlanded(loose)]);
  const isOnVersion = (id: string): boolean =>
    tops.some((top) => top !== id && history.unlanded([id]).has(top));
  for (const tip of loose.filter(isOnVersion).slice(0, MOST_LOST_COMMITS)) {
    const [base = stack.base] = await history.forkPoints(tip);
    yield { base, foundation: base, commits: [tip], tip, snapshot: null };
  }
}

/** Those of these commits that are a version's last, or a rebased copy of it: with its date, message and changes. */
async function copiesOf({ repo, history }: Clone, version: Layer, commits: string[]): Promise<string[]> {
  const top = history.get(topOf(version));
  const copies: string[] = [];
  for (const { id, tree, author, message } of commits.map((id) => history.get(id))) {
    if (author.date !== top.author.date || message !== top.message) continue;
    const sides = { base: history.treeOf(version.foundation), ours: tree, theirs: top.tree };
    if ((await merge(repo, sides, { isTrial: true })).tree === tree) copies.push(id);
  }
  return copies;
}

/** The layer's tree with only as much done as a version of it has. */
async function partOf(clone: Clone, layer: Layer, version: Layer): Promise<string | undefined> {
  const { repo, history } = clone;
  const whole = history.treeOf(topOf(layer));
  const isLater =
    version.takenAt >= layer.takenAt && layer.files.every((file) => version.files.includes(file));
  if (isLater && version.tip === layer.tip) return whole;
  const committed = await onFoundationOf(clone, layer, version, version.tip);
  const all = await onFoundationOf(clone, layer, version, topOf(version));
  if (!committed || !all) return undefined;

  // What the version's snapshot has and the layer lacks must not count as done, or the rest would seem to undo it.
  const again = await merge(repo, { base: committed, ours: whole, theirs: all }, { isTrial: true });
  const lacking = (await pathsBetween(repo, whole, again.tree)).filter(
    (path) => !again.conflicts.includes(path),
  );
  const outdated = isLater ? await pathsBetween(repo, history.treeOf(layer.tip), whole) : [];
  const superseded = again.conflicts.filter((path) => outdated.includes(path));
  return withPathsOf(repo, await withPathsOf(repo, all, committed, lacking), whole, superseded);
}
