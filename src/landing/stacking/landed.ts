// Finding how much of a piece of work the base branch has, however it got there: merged, squashed or rebased.
import { records } from "../../system/git/git.ts";
import { type Layer, topOf } from "../../system/git/stacks.ts";
import type { Clone } from "../git/clone.ts";
import { pathsBetween } from "../git/trees.ts";
import { merge } from "../merging/merge.ts";

/** The most trial merges that are spent on one piece of work. */
const MOST_TRIALS = 60;

export type Work = Pick<Layer, "base" | "foundation" | "commits" | "tip" | "snapshot">;

export interface Landing {
  /** A commit of the base branch that has the landed part. */
  at: string;
  /** The work's tree with only that part done, and the commits that come after it. */
  tree: string;
  commitsLeft: string[];
  isWhole: boolean;
}

/** The part of a piece of work that is still to be put on a foundation: the changes from the tree `start` on. */
export type Remainder<T extends Work = Layer> = T & { start: string };

export interface BaseCommit {
  id: string;
  tree: string;
  files: string[];
}

/** The latest state of the work whose changes a commit up to `tips` has. The base may have changed them since. */
export async function findLanding(clone: Clone, work: Work, tips: string[]): Promise<Landing | undefined> {
  const { repo, history } = clone;
  const states = work.snapshot ? [...work.commits, work.snapshot] : work.commits;
  const news = states.length > 0 ? await baseCommitsSince(clone, work.base, tips) : [];
  if (news.length === 0) return undefined;
  await history.load(states);

  const base = history.treeOf(work.foundation);
  let trials = 0;
  for (const [index, state] of [...states.entries()].reverse()) {
    const theirs = history.treeOf(state);
    const landing = {
      tree: theirs,
      commitsLeft: work.commits.slice(index + 1),
      isWhole: state === topOf(work),
    };
    if (history.isInBase(state) && (await history.reaches(tips, state))) return { ...landing, at: state };
    if (trials++ >= MOST_TRIALS) continue;
    for (const { id, tree } of thoseThatCouldHave(await pathsBetween(repo, base, theirs), news)) {
      if (trials++ >= MOST_TRIALS && !tips.includes(id)) continue;
      const again = await merge(repo, { base, ours: tree, theirs }, { isTrial: true });
      if (again.tree === tree && again.conflicts.length === 0) return { ...landing, at: id };
    }
  }
  return undefined;
}

export function remainderOf<T extends Work>({ history }: Clone, work: T, landing?: Landing): Remainder<T> {
  const start = landing?.tree ?? history.treeOf(work.foundation);
  return { ...work, start, commits: landing?.commitsLeft ?? work.commits };
}

/** The commits by which every one of these files has been changed, and which change one or are the last. */
export function thoseThatCouldHave(files: string[], news: BaseCommit[]): BaseCommit[] {
  const wanted = new Set(files);
  const untouched = new Set(files);
  return news.filter((commit) => {
    for (const file of commit.files) untouched.delete(file);
    const isRelevant = commit === news.at(-1) || commit.files.some((file) => wanted.has(file));
    return wanted.size > 0 && untouched.size === 0 && isRelevant;
  });
}

const logs = new WeakMap<Clone, Map<string, BaseCommit[]>>();

/** The commits from `since` to `tips`, oldest first, with the files that each changed. */
export async function baseCommitsSince(clone: Clone, since: string, tips: string[]): Promise<BaseCommit[]> {
  if (tips.every((tip) => tip === since)) return [];
  const range = [...tips, `^${since}`];
  const known = logs.get(clone) ?? new Map<string, BaseCommit[]>();
  const commits = known.get(range.join()) ?? (await readLog(clone, range));
  logs.set(clone, known.set(range.join(), commits));
  return commits;
}

async function readLog({ repo }: Clone, range: string[]): Promise<BaseCommit[]> {
  const order = ["--topo-order", "--reverse", "--no-show-signature", "--no-color"];
  const files = ["--name-only", "--no-renames", "--diff-merges=first-parent", "--ignore-submodules=none"];
  // No path starts with a slash.
  const log = await repo.output(["log", "-z", "--format=/%H %T", ...order, ...files, ...range, "--"]);
  const commits: BaseCommit[] = [];
  for (const record of records(log)) {
    const [, id, tree] = /^\/(\w+) (\w+)$/.exec(record) ?? [];
    if (id && tree) commits.push({ id, tree, files: [] });
    else commits.at(-1)?.files.push(record.replace(/^\n/, ""));
  }
  return commits;
}
