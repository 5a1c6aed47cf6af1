// Git as a sync runs it: in one worktree, with a scratch folder, and with no effect that it did not ask for.
import { copyFileSync, mkdirSync, statSync, utimesSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { type GitOptions, git, gitFailure, gitOutput } from "../../system/git/git.ts";
import { gitFolderOf } from "../../system/git/head.ts";
import type { SubprocessResult } from "../../system/subprocess.ts";

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
  // `update-index` does not reach into a sparse index's folders. Git folds them again when it next writes it.
  "index.sparse=false",
  "i18n.commitEncoding=UTF-8",
  // A new file stays where its author put it.
  "merge.directoryRenames=false",
].flatMap((setting) => ["-c", setting]);

/** A filter may download large files, and signing may wait for a key to be touched. */
export const GIT_TIMEOUT_MS = 10 * 60_000;

export interface Identity {
  name: string;
  email: string;
  /** As git keeps it: seconds and a time zone. Now, if there is none. */
  date?: string;
}

export class Repository {
  readonly worktree: string;
  readonly gitFolder: string;
  /** A folder that lasts as long as the sync. */
  readonly scratch: string;
  private readonly variables: Map<string, string>;
  /** Added to the environment of every run of git. */
  private readonly env: NodeJS.ProcessEnv;
  private names = 0;

  static async open(worktree: string, scratch: string, env: NodeJS.ProcessEnv = {}): Promise<Repository> {
    const lines = (await gitOutput(worktree, ["var", "-l"])).split("\n");
    const pairs = lines.map((line) => /^([^=]*)=?(.*)$/s.exec(line) ?? []);
    return new Repository(
      worktree,
      scratch,
      new Map(pairs.map(([, key = "", value = ""]) => [key, value])),
      env,
    );
  }

  private constructor(
    worktree: string,
    scratch: string,
    variables: Map<string, string>,
    env: NodeJS.ProcessEnv,
  ) {
    this.worktree = worktree;
    this.gitFolder = gitFolderOf(worktree);
    this.scratch = scratch;
    this.variables = variables;
    this.env = env;
  }

  /** A value of git's config, by its name in lower case. */
  setting(name: string): string | undefined {
    return this.variables.get(name);
  }

  isOn(name: string): boolean {
    return /^(?:|true|yes|on|1)$/i.test(this.setting(name) ?? "false");
  }

  /** Whether the user has defined one. Without that, git merges by itself whatever an attribute says. */
  get hasMergeDriver(): boolean {
    return [...this.variables.keys()].some((name) => /^merge\..+\.driver$/.test(name));
  }

  /** Who git takes the user for. With no identity set, that is the account's name. */
  get user(): Identity {
    const [, name, email = ""] = /^(.*?) ?<(.*)>/.exec(this.setting("GIT_COMMITTER_IDENT") ?? "") ?? [];
    return { name: name || userInfo().username, email };
  }

  run(args: string[], options: GitOptions = {}, cwd = this.worktree): Promise<SubprocessResult> {
    const env = { ...this.env, ...options.env };
    return git(cwd, [...SETTINGS, "--literal-pathspecs", ...args], {
      timeoutMs: GIT_TIMEOUT_MS,
      ...options,
      env,
    });
  }

  /** What git prints, without the last line end. Throws with git's own words if it fails. */
  async output(args: string[], options?: GitOptions, cwd?: string): Promise<string> {
    const result = await this.run(args, options, cwd);
    if (result.code !== 0) throw gitFailure(result);
    return result.stdout.replace(/\n$/, "");
  }

  /** A path in the scratch folder that nothing has yet. */
  newPath(): string {
    return join(this.scratch, String(this.names++));
  }

  newFolder(): string {
    const folder = this.newPath();
    mkdirSync(folder);
    return folder;
  }

  /** A copy of an index. It keeps its age, by which git knows the entries whose times it cannot trust. */
  copyIndex(index = join(this.gitFolder, "index")): string {
    const copy = this.newPath();
    const stats = statSync(index, { throwIfNoEntry: false });
    if (!stats) return copy;
    copyFileSync(index, copy);
    utimesSync(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
    return copy;
  }
}

export function nulSeparated(items: string[]): string {
  return items.map((item) => `${item}\0`).join("");
}
