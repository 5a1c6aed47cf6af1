import { basename, dirname, join } from "node:path";
import { namesIn } from "../folders.ts";
import { git } from "./git.ts";
import { IN_A_TABLE, pointedTo, textAfter } from "./head.ts";

/** With eight hex digits, this ends the name of the worktree in which the queue runs gates. */
export const TRIAL_NAME = "tether-trial-";

export interface ListedWorktree {
  /** The real path of its root. */
  root: string;
  /** The folder that holds its HEAD and index. */
  gitFolder: string;
}

/** A clone's worktrees, read from its common git folder without starting git. The queue's own is nobody's work. */
export function listWorktrees(commonFolder: string, { withTrials = false } = {}): ListedWorktree[] {
  const linked = namesIn(join(commonFolder, "worktrees")).flatMap((name) => {
    const gitFolder = join(commonFolder, "worktrees", name);
    const dotGit = pointedTo(join(gitFolder, "gitdir"));
    return dotGit && (withTrials || !isTrial({ gitFolder })) ? [{ root: dirname(dotGit), gitFolder }] : [];
  });
  const hasMain = basename(commonFolder) === ".git";
  return hasMain ? [{ root: dirname(commonFolder), gitFolder: commonFolder }, ...linked] : linked;
}

export function isTrial({ gitFolder }: Pick<ListedWorktree, "gitFolder">): boolean {
  return /[0-9a-f]{8}$/.test(gitFolder) && gitFolder.slice(0, -8).endsWith(TRIAL_NAME);
}

/** By branch: the worktree that has it checked out, or is rebasing or bisecting it, even if its folder is gone. */
export async function holdersOfBranches(worktrees: ListedWorktree[]): Promise<Map<string, ListedWorktree>> {
  const holders = new Map<string, ListedWorktree>();
  for (const worktree of worktrees) {
    const file = (name: string): string => join(worktree.gitFolder, name);
    let branch = textAfter("ref: refs/heads/", file("HEAD"));
    if (branch === IN_A_TABLE) {
      const { stdout } = await git("/", ["--git-dir", worktree.gitFolder, "symbolic-ref", "--quiet", "HEAD"]);
      branch = /^refs\/heads\/(.+)/.exec(stdout)?.[1];
    }
    branch ??=
      textAfter("refs/heads/", file("rebase-merge/head-name")) ??
      textAfter("refs/heads/", file("rebase-apply/head-name")) ??
      textAfter("", file("BISECT_START"));
    if (branch && !holders.has(branch)) holders.set(branch, worktree);
  }
  return holders;
}
