import { resolve } from "node:path";
import { fileStamp } from "../system/files.ts";
import { pathWithin, realDestination } from "../system/paths.ts";

/** Finds which of some files were written between two moments, whichever tool or command did it. */
export class FileChanges {
  private readonly stamps = new Map<string, string>();

  watch(worktree: string, files: string[]): void {
    for (const file of files.map((written) => realDestination(resolve(worktree, written)))) {
      if (!this.stamps.has(file)) this.stamps.set(file, fileStamp(file));
    }
  }

  /** The watched files that now differ, relative to the worktree. Stops watching them all. */
  collect(worktree: string): string[] {
    const changed = [...this.stamps].filter(([file, stamp]) => fileStamp(file) !== stamp);
    this.stamps.clear();
    return changed.flatMap(([file]) => pathWithin(worktree, file) ?? []);
  }
}
