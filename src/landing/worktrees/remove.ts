// Removing the worktrees and branches that tether made, where nothing is lost by it.
import { writeConfig } from "../../system/git/config.ts";
import { git } from "../../system/git/git.ts";
import type { ListedWorktree } from "../../system/git/worktree-list.ts";
import { readWorktreeRecord } from "../../system/git/worktree-record.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import { homeOf, type Workspace } from "../../system/workspace.ts";
import { finishKilledAdditions, gitsWords } from "./add.ts";
import { reasonsToKeep } from "./keeping.ts";
import { findOnlyInstalls } from "./only-installs.ts";
import { listOwnBranches } from "./records.ts";
import { type Branches, readBranches, readHolders, type Site, siteOf, withWorktreesLock } from "./site.ts";
import { Trash } from "./trash.ts";

export const HAS_CHANGED = "the branch has changed since it landed";

/** A branch, and a commit of it that the base branch is known to have. */
export interface LandedBranch {
  branch: string;
  tip: string;
}

export interface Removal {
  worktree: "removed" | "kept" | "none";
  branch: "removed" | "kept";
  /** Why the worktree was kept, or else the branch: a clause such as "it is locked". Null if neither was. */
  whyKept: string | null;
}

export interface RemovalOptions {
  /** A process that does not count as working in a worktree: the command that has landed its own work. */
  exceptPid?: number;
  /** Whether a worktree stays if it alone has the main checkout's dependencies installed. */
  keepsOnlyInstall?: boolean;
  dryRun?: boolean;
}

/** Removes each landed branch and its worktree, as far as tether made them and nobody needs them. */
export async function removeLanded(
  workspace: Workspace,
  landed: LandedBranch[],
  options: RemovalOptions = {},
): Promise<Map<string, Removal>> {
  const site = siteOf(workspace);
  const { baseBranch } = await loadSettings(site);
  return withWorktreesLock(site, async () => {
    await finishKilledAdditions(site);
    const [branches, ownBranches] = await Promise.all([
      readBranches(site, baseBranch),
      listOwnBranches(site.worktree),
    ]);
    const holders = await readHolders(site);
    const cases = landed.map((each) => {
      const holder = holders.get(each.branch);
      return { ...each, holder, whyKept: whyUntouchable(each, holder, branches) };
    });
    const removable = cases.flatMap(({ holder, whyKept }) => (holder && !whyKept ? holder : []));
    const keptWorktrees = await removeUnneeded(site, removable, options);

    const removals = new Map<string, Removal>();
    for (const { branch, holder, whyKept } of cases) {
      const why = whyKept ?? (holder && keptWorktrees.get(holder));
      const worktree = !holder ? "none" : why ? "kept" : "removed";
      const isGone = !branches.refs.has(`refs/heads/${branch}`);
      const whyBranch = why ?? (isGone || ownBranches.has(branch) ? null : "tether did not make the branch");
      removals.set(branch, { worktree, branch: whyBranch ? "kept" : "removed", whyKept: whyBranch });
    }
    const doomed = landed.filter(({ branch }) => ownBranches.has(branch) && !removals.get(branch)?.whyKept);
    if (options.dryRun) return removals;
    // A branch whose deletion was killed half way has only its config left.
    const undeleted = await deleteRefs(
      site,
      doomed.filter(({ branch }) => branches.refs.has(`refs/heads/${branch}`)),
    );
    for (const { branch } of doomed) {
      const whyKept = undeleted.get(branch);
      if (whyKept)
        removals.set(branch, { worktree: removals.get(branch)?.worktree ?? "none", branch: "kept", whyKept });
      else await writeConfig(homeOf(site.commonFolder), ["config", "--remove-section", `branch.${branch}`]);
    }
    return removals;
  });
}

/** Removes a worktree of tether's and leaves its branch. Returns why it was kept, if it was. */
export function removeWorktree(
  site: Site,
  worktree: ListedWorktree,
  options: RemovalOptions = {},
): Promise<string | undefined> {
  return withWorktreesLock(site, async () => (await removeUnneeded(site, [worktree], options)).get(worktree));
}

function whyUntouchable(
  { branch, tip }: LandedBranch,
  holder: ListedWorktree | undefined,
  { refs, base }: Branches,
): string | undefined {
  if (branch === base?.name) return "it is the base branch";
  if (holder && !readWorktreeRecord(holder.gitFolder)) return "tether did not make its worktree";
  const now = refs.get(`refs/heads/${branch}`)?.commit;
  return now === tip || (!now && !holder) ? undefined : HAS_CHANGED;
}

/** Returns why each of those that were kept was. */
async function removeUnneeded(
  site: Site,
  worktrees: ListedWorktree[],
  { exceptPid, keepsOnlyInstall, dryRun }: RemovalOptions,
): Promise<Map<ListedWorktree, string>> {
  const kept = await reasonsToKeep(site, worktrees, exceptPid);
  const going = worktrees.filter((each) => !kept.has(each));
  if (keepsOnlyInstall) for (const [each, why] of await findOnlyInstalls(site, going)) kept.set(each, why);
  if (dryRun) return kept;
  const trash = new Trash(site);
  for (const each of worktrees) {
    try {
      if (!kept.has(each)) trash.addWorktree(each);
    } catch (error) {
      kept.set(each, `it cannot be removed (${gitsWords(error)})`);
    }
  }
  await trash.empty();
  return kept;
}

/** Deletes each branch if it is still at its tip. Returns why each of those that were kept was. */
async function deleteRefs(site: Site, branches: LandedBranch[]): Promise<Map<string, string>> {
  if (branches.length === 0) return new Map();
  const home = homeOf(site.commonFolder);
  const input = branches.map(({ branch, tip }) => `delete refs/heads/${branch}\0${tip}\0`).join("");
  const { code, stderr } = await git(home, ["update-ref", "--no-deref", "-z", "--stdin"], { input });
  if (code === 0) return new Map();
  const why = `git did not delete the branch (${gitsWords(stderr.split("\n")[0])})`;
  if (branches.length === 1) return new Map(branches.map(({ branch }) => [branch, why]));
  // One branch stops the whole transaction.
  const kept: [string, string][] = [];
  for (const each of branches) kept.push(...(await deleteRefs(site, [each])));
  return new Map(kept);
}
