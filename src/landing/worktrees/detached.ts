// A new ready worktree that is on no branch, so that nothing in it can land.
import { markPresent } from "../../store/presence.ts";
import type { ListedWorktree } from "../../system/git/worktree-list.ts";
import { amendWorktreeRecord } from "../../system/git/worktree-record.ts";
import { ownIdentity } from "../../system/processes.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import { addWorktree, finishKilledAdditions } from "./add.ts";
import { chooseRoot, hideFromEnclosingCheckout, worktreesFolder } from "./folder.ts";
import { listOwnWorktrees, markRunning } from "./records.ts";
import { readBranches, type Site, withWorktreesLock } from "./site.ts";

/** Adds one at a commit, with no files yet. It gets a number if a worktree or a branch has its name. */
export async function addDetachedWorktree(
  site: Site,
  wanted: string,
  commit: string,
): Promise<ListedWorktree & { name: string }> {
  const { baseBranch, worktreeDir } = await loadSettings(site);
  return withWorktreesLock(site, async () => {
    await finishKilledAdditions(site);
    const [{ refs }, own] = await Promise.all([readBranches(site, baseBranch), listOwnWorktrees(site)]);
    const isTaken = (name: string): boolean =>
      refs.has(`refs/heads/${name}`) || own.some((each) => each.name === name);
    let name = wanted;
    for (let number = 2; isTaken(name); number++) name = `${wanted}-${number}`;
    const root = chooseRoot(site, worktreesFolder(site, worktreeDir), name);
    await hideFromEnclosingCheckout(root);
    const added = await addWorktree(site, root, { name: null, commit });
    amendWorktreeRecord(added.gitFolder, { name });
    markPresent(site);
    markRunning(site, root, ownIdentity());
    return { ...added, name };
  });
}
