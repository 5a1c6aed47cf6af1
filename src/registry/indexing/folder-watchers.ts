// inotify watches on folders. Linux queues an event as part of the write itself, so what is not in the queue has not
// happened. macOS reports changes some time later, and a network's file system may never, so they are not watched.
import { type FSWatcher, statfsSync, watch } from "node:fs";
import { join, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { codeOf } from "../../core/errors.ts";
import { containsPath } from "../../core/paths.ts";
import { readTextFile } from "../../system/files.ts";

/** The file systems that only this kernel writes to, by their numbers in statfs(2). */
const LOCAL = {
  ext4: 0xef53,
  xfs: 0x58465342,
  btrfs: 0x9123683e,
  zfs: 0x2fc12fc1,
  f2fs: 0xf2f52010,
  tmpfs: 0x01021994,
  overlay: 0x794c7630,
};
/** The share of the user's watches that a master takes. Their editor and build tools need the rest. */
const SHARE_OF_WATCHES = 1 / 4;
const MOST_WATCHES = 50_000;
/** Each watch that is closed puts an event in the queue, which is only read between turns. */
const CLOSES_PER_TURN = 500;

/** A process has one queue for all its watches. */
const inProcess = { watches: 0, events: 0 };

export class FolderWatchers {
  private readonly root: string;
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly mostWatches = Math.min(MOST_WATCHES, kernelLimit("max_user_watches") * SHARE_OF_WATCHES);
  private readonly mostEvents = kernelLimit("max_queued_events") / 2;
  private changed = new Set<string>();
  private eventsWhenTaken = inProcess.events;

  /** Throws where changes could go unreported. */
  constructor(root: string) {
    this.root = root;
    if (!Object.values(LOCAL).includes(statfsSync(root).type))
      throw new Error("its file system may not report changes");
  }

  has(folder: string): boolean {
    return this.watchers.has(folder);
  }

  /** Watches what is directly in a folder. False if there is no such folder to read. */
  add(folder: string): boolean {
    if (inProcess.watches >= this.mostWatches) throw new Error("there are too many folders to watch");
    try {
      const watcher = watch(join(this.root, folder), { persistent: false }, (_, name) =>
        this.hear(folder, name),
      );
      this.watchers.set(
        folder,
        watcher.on("error", () => this.changed.add(".")),
      );
      inProcess.watches++;
      return true;
    } catch (error) {
      if (["ENOENT", "ENOTDIR", "EACCES"].includes(codeOf(error) ?? "")) return false;
      throw error;
    }
  }

  /** Stops watching these paths, and all below them. */
  async remove(paths: string[]): Promise<void> {
    const tops = paths.filter((path) => path === "." || this.has(path));
    if (tops.length === 0) return;
    for (const [folder, watcher] of this.watchers) {
      if (!tops.some((top) => containsPath(top, folder))) continue;
      this.watchers.delete(folder);
      watcher.close();
      if (--inProcess.watches % CLOSES_PER_TURN === 0) await setImmediate();
    }
  }

  /** Every path that has changed since the last call, up to this one. "." if some may have been missed. */
  async takeChanges(): Promise<string[]> {
    // The queue is read once between any two of these.
    await setImmediate();
    await setImmediate();
    const changed = this.mayHaveOverflowed() ? ["."] : [...this.changed];
    this.changed = new Set();
    this.eventsWhenTaken = inProcess.events;
    return changed;
  }

  private hear(folder: string, name: string | null): void {
    inProcess.events++;
    if (!this.mayHaveOverflowed()) this.changed.add(posix.join(folder, name ?? ""));
  }

  /** Node does not say when a full queue has dropped events. It cannot have been full unless many came. */
  private mayHaveOverflowed(): boolean {
    return inProcess.events - this.eventsWhenTaken >= this.mostEvents;
  }
}

function kernelLimit(name: string): number {
  const limit = Number(readTextFile(`/proc/sys/fs/inotify/${name}`));
  if (!limit) throw new Error("this system has no inotify");
  return limit;
}
