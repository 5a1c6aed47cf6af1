// Running git, and a few small queries.
import { run, type SubprocessOptions, type SubprocessResult } from "../subprocess.ts";

// Variables that git sets for its hooks. Inside a hook, they would point every worktree at the hook's.
export const LOCATING_VARIABLES = [
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_COMMON_DIR",
  "GIT_PREFIX",
];

/** Options for one run of git. `env` is added to this process's own. */
export type GitOptions = Partial<Omit<SubprocessOptions, "cwd">>;

export function git(cwd: string, args: string[], options: GitOptions = {}): Promise<SubprocessResult> {
  const env = { ...gitEnvironment(), ...options.env };
  return run({ file: "git", args }, { timeoutMs: 30_000, ...options, cwd, env });
}

export function gitEnvironment(): NodeJS.ProcessEnv {
  return { ...withoutLocatingVariables(process.env), LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0" };
}

export function withoutLocatingVariables(given: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const env = { ...given };
  for (const name of LOCATING_VARIABLES) delete env[name];
  return env;
}

/** What git prints. Throws with git's own words if it fails. */
export async function gitOutput(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await git(cwd, args, options);
  if (result.code !== 0) throw gitFailure(result);
  return result.stdout;
}

export function gitFailure({ timedOut, stderr, code }: SubprocessResult): Error {
  const lastWords = stderr.trim().split("\n").at(-1);
  return new Error(timedOut ? "git took too long" : lastWords || `git exited with status ${code}`);
}

/** Splits the output of `-z`. */
export function records(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

/** The commits of the latest stashes that were made on this branch since this moment. */
export async function stashesOn(cwd: string, branch: string | null, since: number): Promise<string[]> {
  const { stdout } = await git(cwd, ["stash", "list", "--no-show-signature", "--format=%H %ct %gs"]);
  const commits = stdout.split("\n").flatMap((line) => {
    const [, commit = "", seconds, on] = /^(\w+) (\d+) (?:WIP on|On) ([^:]+):/.exec(line) ?? [];
    return on === (branch ?? "(no branch)") && Number(seconds) >= Math.floor(since / 1000) ? [commit] : [];
  });
  return commits.slice(0, 10);
}
