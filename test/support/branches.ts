// A scratch clone whose branches each have a worktree, for calling `sync()` in this process.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import type { Parent, SyncRequest, SyncResult } from "../../src/landing/sync/request.ts";
import { sync } from "../../src/landing/sync/sync.ts";

/** What keeps the machine's own settings from git. The process that calls `sync()` needs them too. */
export const PLAIN_GIT = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

const CONFIG = "[user]\nname = Ada\nemail = ada@example.com\n[maintenance]\nauto = false\n[gc]\nauto = 0\n";

type Files = Record<string, string | null>;

export class Branch {
  readonly name: string;
  readonly worktree: string;

  /** The checkout of `main` in a new clone, under `root`. */
  static init(root: string, files: Files, ...options: string[]): Branch {
    const main = new Branch("main", join(root, "main"));
    fs.mkdirSync(main.worktree);
    main.git("init", "--initial-branch=main", "--template=", ...options);
    fs.appendFileSync(main.path(".git/config"), CONFIG);
    return main.commit(files, "Import");
  }

  constructor(name: string, worktree: string) {
    this.name = name;
    this.worktree = worktree;
  }

  branch(name: string): Branch {
    const branch = new Branch(name, join(dirname(this.worktree), name));
    this.git("worktree", "add", "-b", name, branch.worktree);
    return branch;
  }

  git(...args: string[]): string {
    const env = { PATH: process.env.PATH, ...PLAIN_GIT, GIT_EDITOR: "true" };
    return execFileSync("git", args, { cwd: this.worktree, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  /** Whether the command succeeds. If not, `undo` is run. */
  tries(args: string[], undo: string[]): boolean {
    try {
      this.git(...args);
      return true;
    } catch {
      this.git(...undo);
      return false;
    }
  }

  path(file: string): string {
    return join(this.worktree, file);
  }

  read(file: string): string | undefined {
    return fs.existsSync(this.path(file)) ? fs.readFileSync(this.path(file), "utf8") : undefined;
  }

  /** Null removes a file. */
  write(files: Files, mode?: number): this {
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(file)), { recursive: true });
      if (content === null) fs.rmSync(this.path(file), { recursive: true });
      else fs.writeFileSync(this.path(file), content, { mode });
    }
    return this;
  }

  commit(files: Files = {}, message = `Work on ${this.name}`): this {
    this.write(files).git("add", "--all");
    this.git("commit", "--allow-empty", "--message", message);
    return this;
  }

  squash(branch: Branch): this {
    this.git("merge", "--squash", branch.name);
    return this.commit({}, `Squash ${branch.name}`);
  }

  /** Removes the worktree and the branch of another. */
  remove(branch: Branch): void {
    this.git("worktree", "remove", "--force", branch.worktree);
    this.git("branch", "-D", branch.name);
  }

  /** This branch as a parent, whose intent changed these files. */
  work(...files: string[]): Parent {
    return { intent: `${this.name}'s intent`, worktree: this.worktree, branch: this.name, files };
  }

  sync(request: Partial<SyncRequest> = {}): Promise<SyncResult> {
    return sync({
      ...{ worktree: this.worktree, baseBranch: null, withBase: true, add: [], isDropped: () => false },
      ...{ onConflict: "change nothing", dryRun: false, ...request },
    });
  }

  status(): string[] {
    return this.git("status", "--short", "--untracked-files=all").split("\n").filter(Boolean);
  }

  /** The subjects of the commits that `main` lacks, oldest first. */
  log(): string[] {
    return this.git("log", "--reverse", "--topo-order", "--format=%s", "main..").split("\n").filter(Boolean);
  }

  /** All that a sync could change, for comparing. */
  state(): unknown {
    const names = fs.readdirSync(this.worktree, { recursive: true, encoding: "utf8" });
    const files = names.filter((name) => !/^\.git(?:\/|$)/.test(name)).sort();
    const gitFolder = this.git("rev-parse", "--absolute-git-dir");
    return {
      files: files.map((name) => {
        const stats = fs.lstatSync(this.path(name));
        return [name, stats.mode, stats.isFile() && this.read(name)];
      }),
      index: this.git("ls-files", "--stage", "-t"),
      refs: this.git("for-each-ref"),
      leftovers: fs.readdirSync(gitFolder).filter((name) => /lock$|^tether-sync/.test(name)),
    };
  }
}
