// Telling a branch's own changes from what it is stacked on. The stack says so for as long as it fits the history.
// After the user's own rebase, merge, reset or amend, the answer is worked out from what the branch holds.
import { commitsNamedBy, type Layer, type Stack, topOf } from "../../system/git/stacks.ts";
import type { Clone } from "../git/clone.ts";
import type { History } from "../git/history.ts";
import { merge } from "../merging/merge.ts";
import { Blocked, Conflict } from "../stops.ts";
import { buildFoundation, joinBases } from "./foundation.ts";
import { findLanding, remainderOf } from "./landed.ts";

/** A branch's own commits, and what they sit on. */
export interface OwnWork extends Pick<Layer, "round" | "base" | "foundation" | "commits" | "tip"> {
  layers: Layer[];
}

export async function readOwnWork(clone: Clone, name: string, tip: string, stack?: Stack): Promise<OwnWork> {
  const { history } = clone;
  await history.load([tip, ...(stack ? commitsNamedBy(stack) : [])]);
  const round = stack?.round ?? 0;
  if (stack && fits(history, tip, stack)) {
    const { base, foundation, layers } = stack;
    return { round, tip, base, foundation, layers, commits: commitsSince(history, foundation, tip) };
  }

  const forks = await history.forkPoints(tip);
  if (forks.length === 0) {
    throw new Blocked(
      `${name} has no commit in common with ${clone.baseBranch}. Check the \`base_branch\` setting.`,
    );
  }
  const base = await joinBases(clone, forks);
  const layers = history.isInBase(tip) ? [] : await layersStillIn(clone, tip, forks, stack?.layers ?? []);
  const foundation = await foundationAsItWouldBe(clone, base, forks, layers);
  const commits = commitsSince(history, foundation, tip);
  // A rebase has made copies of the layers' commits. They end where the tree is the foundation's.
  const lastCopy =
    layers.length > 0 ? commits.findLastIndex((id) => history.treeOf(id) === history.treeOf(foundation)) : -1;
  return { round, tip, base, foundation, layers, commits: commits.slice(lastCopy + 1) };
}

/** Whether nothing but plain commits have been made since the sync that wrote the stack. */
function fits(history: History, tip: string, { base, foundation }: Stack): boolean {
  if (!history.isInBase(base)) return false;
  for (let id = tip; id !== foundation; ) {
    if (history.isInBase(id)) return false;
    const [first, ...others] = history.get(id).parents;
    if (first === undefined || others.length > 0) return others.includes(foundation);
    id = first;
  }
  return true;
}

/** The commits on top of a foundation, oldest first. One that merged it in stands for all before it. */
function commitsSince(history: History, foundation: string, tip: string): string[] {
  const under = history.unlanded([foundation]);
  const since = history.unlanded([tip], ({ parents }) =>
    parents.slice(1).includes(foundation) ? [] : parents,
  );
  return [...since].filter((id) => !under.has(id));
}

/** The layers whose changes a branch still has. Those of any other could be made again, to some effect. */
async function layersStillIn(clone: Clone, tip: string, forks: string[], layers: Layer[]): Promise<Layer[]> {
  const { repo, history } = clone;
  const present: Layer[] = [];
  let ours = history.treeOf(tip);
  for (const layer of layers) {
    const sides = { base: history.treeOf(layer.foundation), ours, theirs: history.treeOf(topOf(layer)) };
    const isAncestor = await history.reaches([tip], topOf(layer));
    const again = isAncestor ? undefined : await merge(repo, sides, { isTrial: true });
    if (again && again.conflicts.length === 0 && again.tree !== ours) ours = again.tree;
    else if (!(await findLanding(clone, layer, forks))?.isWhole) present.push(layer);
  }
  return present;
}

/** The foundation that a sync would have made of these layers. If there is none, all counts as the branch's own. */
async function foundationAsItWouldBe(
  clone: Clone,
  base: string,
  forks: string[],
  layers: Layer[],
): Promise<string> {
  try {
    const remainders = [];
    for (const layer of layers)
      remainders.push(remainderOf(clone, layer, await findLanding(clone, layer, forks)));
    return (await buildFoundation(clone, base, remainders)).commit;
  } catch (error) {
    if (error instanceof Conflict) return base;
    throw error;
  }
}
