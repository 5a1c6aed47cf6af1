// Putting a branch's own commits on its new foundation: by replaying them, or by a merge if they must stay as they are.
import { unique } from "../../core/text.ts";
import type { Layer, Stack } from "../../system/git/stacks.ts";
import type { Clone } from "../git/clone.ts";
import { withPathsOf } from "../git/trees.ts";
import { type Merged, merge } from "../merging/merge.ts";
import { nameOf, withoutShared } from "./foundation.ts";
import { type Remainder, remainderOf } from "./landed.ts";
import { findAnyLanding } from "./landed-within.ts";
import { isAnyPushed, replay } from "./replay.ts";
import type { Restacked } from "./restack.ts";

/** A branch's committed changes on its new foundation. No marker is in the tree: such a file is as it came in. */
export interface Committed extends Merged {
  /** The tree that this takes the place of. */
  before: string;
  /** The part of the branch's own work that the foundation lacks. */
  rest: Remainder;
}

export async function mergeCommitted(
  clone: Clone,
  own: Layer,
  { stack, ownLayer }: Restacked,
): Promise<Committed> {
  const { repo, history } = clone;
  const [before, foundation] = [
    history.treeOf(ownLayer?.snapshot ?? own.tip),
    history.treeOf(stack.foundation),
  ];
  const rest = ownLayer ? { ...own, commits: [], start: before } : await restOf(clone, own, stack);
  const merged = await merge(repo, { base: rest.start, ours: foundation, theirs: before });
  return {
    ...merged,
    before,
    rest,
    tree: await withPathsOf(repo, merged.tree, foundation, merged.conflicts),
  };
}

/** The branch's new tip. After a conflict it is a merge, so that the branch's side of that stays in its history. */
export async function commitOwnWork(
  clone: Clone,
  own: Layer,
  { stack, taken }: Restacked,
  { tree, conflicts, rest }: Committed,
): Promise<string> {
  const { repo, history, baseBranch } = clone;
  const commits = rest.commits.map((id) => history.get(id));
  if (tree === history.treeOf(own.tip) && commits[0]?.parents.at(-1) === stack.foundation) return own.tip;

  const hasMerges = commits.some(({ parents }) => parents.length > 1);
  if (conflicts.length === 0 && !hasMerges && !(await wouldRewritePushed(clone, own, stack.foundation)))
    return replay(clone, rest, stack.foundation, tree);
  const names = unique([...taken.map(nameOf), ...(stack.base === own.base ? [] : [baseBranch])]);
  const message = `Merge ${names.join(", ") || baseBranch} into ${own.branch}\n`;
  return history.commit({ tree, parents: unique([own.tip, stack.foundation]), message, author: repo.user });
}

async function restOf(clone: Clone, own: Layer, { base, foundation }: Stack): Promise<Remainder> {
  const landing = await findAnyLanding(clone, own, await clone.history.forkPoints(base));
  return withoutShared(clone, remainderOf(clone, own, landing), [foundation]);
}

/** Whether a commit that would leave the branch is its own and pushed, or is a parent's and was pushed with it. */
async function wouldRewritePushed(clone: Clone, own: Layer, foundation: string): Promise<boolean> {
  const { history } = clone;
  const staying = history.unlanded([foundation]);
  const leaving = [...history.unlanded([own.tip])].filter((id) => !staying.has(id));
  if (leaving.length === 0) return false;
  const pushedTo = remoteTipsOf(clone, own);
  await history.load(pushedTo);
  const pushedWithIt = history.unlanded(pushedTo);
  const ownLeaving = leaving.filter((id) => own.commits.includes(id));
  return leaving.some((id) => pushedWithIt.has(id)) || isAnyPushed(clone, own.tip, ownLeaving);
}

/** Where the branch is on each remote: under its own name, or its upstream's unless that is a parent. */
function remoteTipsOf({ repo, refs, stacks }: Clone, { id, branch }: Layer): string[] {
  const upstream = repo.setting(`branch.${branch}.merge`)?.replace(/^refs\/heads\//, "");
  const isParent = stacks.get(id)?.stack.layers.some((layer) => layer.branch?.endsWith(`/${upstream}`));
  const names = isParent ? [branch] : [branch, upstream];
  return [...refs].flatMap(([ref, { commit }]) =>
    names.includes(/^refs\/remotes\/[^/]+\/(.+)$/.exec(ref)?.[1] ?? "") ? commit : [],
  );
}
