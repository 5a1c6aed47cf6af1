// Building the commit that a branch's own commits sit on: the base, with each layer's own changes on top. Its
// ancestors are the layers' real commits, so that a plain `git merge` of a parent and then its child is clean.
import { listSome, unique } from "../../core/text.ts";
import { topOf } from "../../system/git/stacks.ts";
import type { Clone } from "../git/clone.ts";
import { merge } from "../merging/merge.ts";
import { Blocked, Conflict } from "../stops.ts";
import type { Parent } from "../sync/request.ts";
import type { Remainder, Work } from "./landed.ts";
import { replay } from "./replay.ts";

export interface Foundation {
  commit: string;
  staleLockfiles: string[];
}

/** `unwanted` are the commits of dropped work. As ancestors they would pass for merged, were that work to land after all. */
export async function buildFoundation(
  clone: Clone,
  base: string,
  layers: Remainder[],
  unwanted: string[] = [],
): Promise<Foundation> {
  const { repo, history } = clone;
  const message = `Merge ${listSome(unique(layers.map(nameOf)), 5)}\n`;
  const staleLockfiles: string[] = [];
  let heads = [base];
  let tree = history.treeOf(base);
  for (const each of layers) {
    const layer = await withoutShared(clone, each, heads);
    const top = topOf(layer);
    const merged = await merge(repo, { base: layer.start, ours: tree, theirs: history.treeOf(top) });
    if (merged.conflicts.length > 0) throw new Conflict(merged.conflicts, parentOf(layer));
    staleLockfiles.push(...merged.staleLockfiles);

    const ancestors = history.unlanded([top]);
    if (unwanted.some((id) => ancestors.has(id))) {
      const commits = layer.snapshot ? [...layer.commits, layer.snapshot] : layer.commits;
      const onto = await commitOf(clone, heads, tree, message);
      heads = [await replay(clone, { start: layer.start, commits }, onto, merged.tree)];
    } else if (!(await history.reaches(heads, top))) {
      const areInTop = await Promise.all(heads.map((head) => history.reaches([top], head)));
      heads = [...heads.filter((_, index) => !areInTop[index]), top];
    }
    tree = merged.tree;
  }
  return { commit: await commitOf(clone, heads, tree, message), staleLockfiles };
}

/** One commit that has all these of the base branch. It is a merge only if the base has diverged from its remote. */
export async function joinBases({ repo, history, baseBranch }: Clone, commits: string[]): Promise<string> {
  await history.load(commits);
  const forks = await Promise.all(commits.map((id) => history.forkPoints(id)));
  const [first = "", ...others] = await history.latestOf(forks.flat());
  let joined = first;
  for (const other of others) {
    const common = await history.mergeBase(joined, [other]);
    if (!common)
      throw new Blocked(`${baseBranch} has no commit in common with its remote. Mend that with git.`);
    await history.load([common]);
    const [base = "", ours = "", theirs = ""] = [common, joined, other].map((id) => history.treeOf(id));
    const { tree, conflicts } = await merge(repo, { base, ours, theirs });
    if (conflicts.length > 0) throw new Conflict(conflicts, null);
    joined = await history.commit({
      tree,
      parents: [joined, other],
      message: `Merge the remote's ${baseBranch}\n`,
    });
  }
  return joined;
}

/** The work without those of its commits that `heads` have too, as when one branch was started from another. */
export async function withoutShared<T extends Work>(
  { repo, history }: Clone,
  work: Remainder<T>,
  heads: string[],
): Promise<Remainder<T>> {
  const theirs = history.unlanded(heads);
  const latest = work.commits.findLast((id) => theirs.has(id));
  if (!latest) return work;
  const rest = {
    ...work,
    commits: work.commits.filter((id) => !theirs.has(id)),
    start: history.treeOf(latest),
  };
  if (await history.reaches([latest], work.foundation)) return rest;

  // It was merged in from the side, so the rest counts from both it and the foundation.
  const common = await history.mergeBase(latest, [work.foundation]);
  if (!common) return rest;
  await history.load([common]);
  const sides = { base: history.treeOf(common), ours: work.start, theirs: rest.start };
  const both = await merge(repo, sides, { isTrial: true });
  return both.conflicts.length > 0 ? rest : { ...rest, start: both.tree };
}

export function parentOf({ intent, worktree, branch, files }: Parent): Parent {
  return { intent, worktree, branch, files };
}

export function nameOf({ branch }: Parent): string {
  return branch ?? "a detached HEAD";
}

async function commitOf({ history }: Clone, heads: string[], tree: string, message: string): Promise<string> {
  const [only, ...others] = heads;
  if (only && others.length === 0 && history.treeOf(only) === tree) return only;
  return history.commit({ tree, parents: heads, message });
}
