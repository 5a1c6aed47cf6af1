// Where a checkout's HEAD is kept, and what it points to. Plain files are read without starting git:
// if git were asked each time, a plan's verdict would take about 1.5 times as long.
import { dirname, join, resolve } from "node:path";
import { readContent } from "../files.ts";
import { realDestination } from "../paths.ts";
import { gitOutput } from "./git.ts";

const LONGEST_POINTER = 8192;
/** Git's stand-in, where it keeps references in a table and not in files. */
export const IN_A_TABLE = ".invalid";

/** The commit that is checked out. Null outside git, before the first commit, and once the worktree is removed. */
export async function headCommit(worktree: string): Promise<string | null> {
  const branch = branchInHeadFile(worktree);
  const tip = branch && textAfter("", branchFile(worktree, branch));
  if (tip && /^[0-9a-f]{40,}$/.test(tip)) return tip;
  const head = await gitOutput(worktree, ["rev-parse", "--verify", "--quiet", "HEAD"]).catch(() => undefined);
  return head?.trim() ?? null;
}

/** The branch that is checked out. Null on a detached HEAD, and outside git. */
export async function currentBranch(worktree: string): Promise<string | null> {
  const branch = branchInHeadFile(worktree);
  if (branch && branch !== IN_A_TABLE && !isAlias(branchFile(worktree, branch))) return branch;
  const ref = await gitOutput(worktree, ["symbolic-ref", "--quiet", "HEAD"]).catch(() => undefined);
  return ref?.trim().replace(/^refs\/heads\//, "") ?? null;
}

/** The branch that the HEAD file names. `currentBranch` also knows aliases, and references that are kept in a table. */
export function branchInHeadFile(worktree: string): string | undefined {
  return textAfter("ref: refs/heads/", join(gitFolderOf(worktree), "HEAD"));
}

/** Where the branch is kept, unless it has been packed. */
export function branchFile(worktree: string, branch: string): string {
  return join(commonFolderOf(gitFolderOf(worktree)), "refs/heads", branch);
}

export function commonFolderOf(gitFolder: string): string {
  return pointedTo(join(gitFolder, "commondir")) ?? gitFolder;
}

function isAlias(refFile: string): boolean {
  return textAfter("ref: ", refFile) !== undefined;
}

/** The real path of a checkout's git folder. A linked worktree and a submodule have theirs elsewhere. */
export function gitFolderOf(checkout: string): string {
  const dotGit = join(checkout, ".git");
  return pointedTo(dotGit, "gitdir: ") ?? realDestination(dotGit);
}

/** The real path that one of git's pointer files names after `label`. */
export function pointedTo(file: string, label = ""): string | undefined {
  const path = textAfter(label, file);
  return path === undefined ? undefined : realDestination(resolve(dirname(file), path));
}

/** The rest of the line in one of git's pointer files, if it starts with `label`. */
export function textAfter(label: string, file: string): string | undefined {
  const content = readContent(file, LONGEST_POINTER);
  const line = content instanceof Buffer ? content.toString().trimEnd() : undefined;
  return line?.startsWith(label) ? line.slice(label.length) : undefined;
}
