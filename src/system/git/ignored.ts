import { git, gitFailure, records } from "./git.ts";

/** Those of these paths that git ignores, whether they exist or not. A folder's ends in a slash. */
export async function ignoredAmong(worktree: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // With "./" first, git cannot read a name as pathspec magic.
  const input = paths.map((path) => `./${path}\0`).join("");
  const result = await git(worktree, ["check-ignore", "-z", "--stdin"], { input });
  if (result.code !== 0 && result.code !== 1) throw gitFailure(result);
  return records(result.stdout).map((path) => path.slice("./".length));
}
