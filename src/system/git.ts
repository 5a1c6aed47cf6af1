import { type Finished, run } from "./subprocess.ts";

// Set when tether runs inside a git hook; they would point every worktree at the hook's.
const LOCATING_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

export function git(cwd: string, args: string[], timeoutMs = 30_000): Promise<Finished> {
  const env: NodeJS.ProcessEnv = { ...process.env, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0" };
  for (const name of LOCATING_VARIABLES) delete env[name];
  return run({ file: "git", args }, { cwd, env, timeoutMs });
}

/** Null on a detached HEAD, and outside git. */
export async function currentBranch(worktree: string): Promise<string | null> {
  const result = await git(worktree, ["symbolic-ref", "--quiet", "HEAD"]).catch(() => undefined);
  return result?.code === 0 ? result.stdout.trim().replace(/^refs\/heads\//, "") : null;
}
