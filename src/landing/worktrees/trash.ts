// Deleting worktrees. Each is first renamed out of the way, which is quick, and whole or not at all.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../../core/errors.ts";
import { pathWithSystemTools } from "../../system/executable.ts";
import { namesIn } from "../../system/folders.ts";
import type { ListedWorktree } from "../../system/git/worktree-list.ts";
import { isInPlace } from "./records.ts";
import type { Site } from "./site.ts";

/** Some tools, Go for one, leave folders that even their owner cannot write in. */
const DELETE = 'rm -rf -- "$@" || { chmod -R u+rwx -- "$@"; rm -rf -- "$@"; }';

export class Trash {
  private readonly folder: string;
  /** What could not be moved to the folder, as it is on another file system. */
  private readonly elsewhere: string[] = [];

  constructor({ stateFolder }: Site) {
    this.folder = join(stateFolder, "trash");
  }

  /** Takes a worktree from its place and from git. A kill in between leaves it as if deleted by hand. */
  addWorktree(worktree: ListedWorktree): void {
    if (isInPlace(worktree)) this.add(worktree.root);
    this.add(worktree.gitFolder);
  }

  add(path: string): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      renameSync(path, join(this.folder, randomUUID()));
    } catch (error) {
      if (codeOf(error) !== "EXDEV") throw error;
      const beside = join(dirname(path), `.tether-trash-${randomUUID()}`);
      renameSync(path, beside);
      this.elsewhere.push(beside);
    }
  }

  /** Deletes it all, and what an earlier process left, in a process that goes on after this one exits. */
  async empty(): Promise<void> {
    const paths = [
      ...namesIn(this.folder).map((name) => join(this.folder, name)),
      ...this.elsewhere.splice(0),
    ];
    if (paths.length === 0) return;
    const child = spawn("/bin/sh", ["-c", DELETE, "tether-trash", ...paths], {
      cwd: "/",
      env: { PATH: pathWithSystemTools() },
      detached: true,
      stdio: "ignore",
    });
    child.unref();
    await once(child, "spawn");
  }
}
