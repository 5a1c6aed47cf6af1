// Working out how to take a checked-out branch to another commit, with no uncommitted file touched.
import { listSome } from "../../core/text.ts";
import { dirtyFiles } from "../../system/git/status.ts";
import type { Clone } from "../git/clone.ts";
import { pathsBetween, withPathsOf } from "../git/trees.ts";
import { Blocked } from "../stops.ts";
import type { Plan } from "../sync/plan.ts";
import type { StatusOnBranch } from "./bad-states.ts";
import { readTreeState } from "./tree-state.ts";

export interface BranchMove {
  branch: string;
  from: string;
  to: string;
  /** For the reflog. */
  reason: string;
}

export async function planMove(
  clone: Clone,
  { branch, from, to }: BranchMove,
  status: StatusOnBranch,
): Promise<Plan | undefined> {
  const { repo, history } = clone;
  if (status.branch !== branch || status.head !== from)
    throw new Blocked(`${branch} has moved meanwhile. Try again.`);
  if (from === to) return undefined;
  const [paths] = await Promise.all([pathsBetween(repo, from, to), history.load([from, to])]);
  const changed = new Set(paths);
  const inTheWay = dirtyFiles(status).filter((path) => changed.has(path));
  if (inTheWay.length > 0)
    throw new Blocked(
      `${listSome(inTheWay, 3)} is uncommitted in ${repo.worktree}. Commit or stash that, then try again.`,
    );

  const before = await readTreeState(clone, status, async () => []);
  const moved = async (tree: string): Promise<string> =>
    tree === history.treeOf(from) ? history.treeOf(to) : withPathsOf(repo, tree, to, paths);
  return {
    before,
    after: { ...before, head: to, staged: await moved(before.staged), files: await moved(before.files) },
    report: { taken: [], landed: [], dropped: [], baseCommits: 0, conflicts: [], staleLockfiles: [] },
  };
}
