// Tidying up at the user's request, when nobody has yet proved what has landed.
import { type ListedWorktree, listWorktrees } from "../../system/git/worktree-list.ts";
import { readWorktreeRecord } from "../../system/git/worktree-record.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import { type Clone, readClone } from "../git/clone.ts";
import { findLanding } from "../stacking/landed.ts";
import { readOwnWork } from "../stacking/own-work.ts";
import { Blocked } from "../stops.ts";
import { withScratchFolder } from "../switching/journal.ts";
import { finishKilledAdditions } from "./add.ts";
import { isInPlace, listOwnBranches, listOwnWorktrees, type OwnWorktree } from "./records.ts";
import { type LandedBranch, type Removal, removeLanded, removeWorktree } from "./remove.ts";
import { type Site, withWorktreesLock } from "./site.ts";

const UNLANDED = "it has commits that have not landed";

export interface Tidied extends Removal {
  /** Its branch or, on a detached HEAD, the branch that it was made for. */
  name: string;
  /** Null for a branch that has no worktree of tether's. */
  path: string | null;
}

/** Removes these worktrees, unless something would be lost. A branch goes too if it has landed. */
export async function removeOnRequest(site: Site, worktrees: OwnWorktree[]): Promise<Tidied[]> {
  const landed = await findLanded(
    site,
    worktrees.flatMap(({ branch }) => branch ?? []),
  );
  const removals = await removeLanded(site, landed);
  const results: Tidied[] = [];
  for (const each of worktrees) {
    const removal = removals.get(each.branch ?? "") ?? (await removeWithoutBranch(site, each));
    results.push({ name: each.branch ?? each.name, path: each.root, ...removal });
  }
  return results;
}

/** Removes every worktree and branch of tether's that has no unlanded work, and forgets those deleted by hand. */
export async function pruneWorktrees(site: Site, dryRun: boolean): Promise<Tidied[]> {
  await withWorktreesLock(site, () => finishKilledAdditions(site));
  const isDeleted = (each: ListedWorktree): boolean =>
    !isInPlace(each) && readWorktreeRecord(each.gitFolder) !== undefined;
  for (const each of listWorktrees(site.commonFolder).filter(isDeleted))
    await removeWorktree(site, each, { dryRun });

  const worktrees = await listOwnWorktrees(site);
  const paths = new Map<string, string | null>(
    [...(await listOwnBranches(site.worktree))].map((name) => [name, null]),
  );
  for (const { name, branch, root } of worktrees) {
    if (branch) paths.set(branch, root);
    // A worktree on a detached HEAD may go back to its branch.
    else if (!paths.get(name)) paths.delete(name);
  }
  const removals = await removeLanded(site, await findLanded(site, [...paths.keys()]), { dryRun });

  const kept = (whyKept: string): Removal => ({ worktree: "kept", branch: "kept", whyKept });
  return [
    ...[...paths].flatMap(([name, path]) => {
      const removal = removals.get(name) ?? (path && kept(UNLANDED));
      return removal ? { name, path, ...removal } : [];
    }),
    ...worktrees.flatMap(({ name, branch, root }) =>
      branch ? [] : { name, path: root, ...kept("it is on no branch") },
    ),
  ];
}

async function removeWithoutBranch(site: Site, worktree: OwnWorktree): Promise<Removal> {
  const whyKept = await removeWorktree(site, worktree);
  if (whyKept) return { worktree: "kept", branch: "kept", whyKept };
  return {
    worktree: "removed",
    branch: "kept",
    whyKept: worktree.branch ? UNLANDED : "the worktree was not on it",
  };
}

/** Those of these branches whose changes the base branch has, whether merged, squashed or rebased. */
async function findLanded(site: Site, branches: string[]): Promise<LandedBranch[]> {
  if (branches.length === 0) return [];
  const { baseBranch } = await loadSettings(site);
  return withScratchFolder(site.worktree, async (scratch) => {
    const clone = await readClone({ worktree: site.worktree, baseBranch, dryRun: true }, scratch).catch(
      unlessBlocked,
    );
    const landed: LandedBranch[] = [];
    for (const branch of branches) {
      const tip = clone?.refs.get(`refs/heads/${branch}`)?.commit;
      if (clone && tip && (await hasLanded(clone, branch, tip).catch(unlessBlocked)))
        landed.push({ branch, tip });
    }
    return landed;
  });
}

async function hasLanded(clone: Clone, branch: string, tip: string): Promise<boolean> {
  const work = await readOwnWork(clone, branch, tip);
  if (clone.history.isInBase(tip)) return true;
  return (await findLanding(clone, { ...work, snapshot: null }, clone.history.baseTips))?.isWhole ?? false;
}

/** With no base branch, or no history in common with it, nothing has landed. */
function unlessBlocked(error: unknown): undefined {
  if (!(error instanceof Blocked)) throw error;
}
