// Merging a subagent's work with its parent's. Either may be uncommitted, so each is first made a commit aside, whose
// ancestors say what the two have had in common.
import { unique } from "../../core/text.ts";
import type { Clone } from "../git/clone.ts";
import { type Merged, merge } from "../merging/merge.ts";
import { withoutUntrackedSecrets } from "../stacking/snapshot.ts";
import type { StatusOnBranch } from "../switching/bad-states.ts";
import { readTreeState, type TreeState } from "../switching/tree-state.ts";

/** A worktree's state with all its untracked files, but for secret ones. */
export function readWholeTree(clone: Clone, status: StatusOnBranch): Promise<TreeState> {
  const untracked = (): Promise<string[]> => withoutUntrackedSecrets(clone.repo.worktree, status.untracked);
  return clone.history.load([status.head]).then(() => readTreeState(clone, status, untracked));
}

/** A commit of this tree that descends from all of `ancestors` that git still has. It is one of them if that will do. */
export async function commitAside(
  { repo, history }: Clone,
  tree: string,
  ancestors: string[],
  message: string,
): Promise<string> {
  const lines = async (args: string[]): Promise<string[]> => (await repo.output(args)).split("\n");
  const present = await lines(["rev-list", "--no-walk", "--ignore-missing", ...unique(ancestors), "--"]);
  const parents = present.length > 1 ? await lines(["merge-base", "--independent", ...present]) : present;
  await history.load(parents);
  const [only, ...others] = parents;
  if (only && others.length === 0 && history.treeOf(only) === tree) return only;
  return history.commit({ tree, parents, message, author: repo.user, isAside: true });
}

/** Merges two commits. In a conflict's markers, the parent's side is the incoming one. */
export async function mergeCommits(clone: Clone, parent: string, subagent: string): Promise<Merged> {
  const { repo, history } = clone;
  const base = await commonAncestorOf(clone, parent, subagent);
  await history.load([base, parent, subagent]);
  const [ours, theirs] = [history.treeOf(parent), history.treeOf(subagent)];
  return merge(repo, { base: history.treeOf(base), ours, theirs });
}

/** There are several once a subagent has taken in another's work. As in git, they then count as merged into one. */
async function commonAncestorOf(clone: Clone, one: string, other: string): Promise<string> {
  const [first = "", ...others] = (await clone.repo.output(["merge-base", "--all", one, other])).split("\n");
  let joined = first;
  for (const next of others) {
    const { tree } = await mergeCommits(clone, joined, next);
    joined = await commitAside(clone, tree, [joined, next], "Merge common ancestors\n");
  }
  return joined;
}
