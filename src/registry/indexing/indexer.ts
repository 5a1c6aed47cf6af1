import { lstatSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { blobId } from "../../system/git/blob-id.ts";
import { isCheckout } from "../../system/paths.ts";
import { Serial } from "../../system/serial.ts";
import type { IndexProgress } from "../registry.ts";
import type { Catalog, IndexedFile } from "./catalog.ts";
import type { FactFinder } from "./fact-finder.ts";
import { type Listing, listFiles } from "./listing.ts";
import { attributeRules, isExcluded } from "./path-patterns.ts";
import { isSkippedPath, MAX_FILE_BYTES } from "./skipped-files.ts";
import { COARSEST_TICK_MS, TreeStamps } from "./tree-stamps.ts";
import { WorktreeIndex } from "./worktree-index.ts";

/** How many files are loaded at once: enough to keep the parser's threads busy. */
const FILES_IN_FLIGHT = 32;
const LONGEST_TURN_MS = 10;

/** How to tell that a file is as it was: by git's word, or else by its stamp. */
interface Version {
  blob?: string;
  stamp?: string | undefined;
}

interface FileUpdate {
  path: string;
  version: Version;
  file: IndexedFile | undefined;
}

/** Keeps one worktree's index up to date. */
export class Indexer {
  readonly index: WorktreeIndex;
  progress: IndexProgress | undefined;
  private readonly root: string;
  private readonly catalog: Catalog;
  private readonly finder: FactFinder;
  private readonly versions = new Map<string, Version>();
  private readonly passes = new Serial();
  private upcoming: Promise<void> | undefined;
  private stamps: TreeStamps | undefined;
  private isStamping = false;
  private turnStarted = 0;

  constructor(root: string, catalog: Catalog, finder: FactFinder) {
    this.root = root;
    this.catalog = catalog;
    this.finder = finder;
    this.index = new WorktreeIndex(catalog);
  }

  /**
   * Brings the index up to date. A pass that has begun may be past the caller's file, so callers share the one
   * after it.
   */
  refresh(): Promise<void> {
    this.progress ??= { indexed: 0, total: 0 };
    this.upcoming ??= this.passes.run(async () => {
      this.upcoming = undefined;
      try {
        await this.update();
      } finally {
        if (!this.upcoming) this.progress = undefined;
      }
    });
    return this.upcoming;
  }

  releaseFiles(): void {
    for (const path of [...this.versions.keys()]) this.forget(path);
  }

  private async update(): Promise<void> {
    if (this.stamps?.areUnchanged()) return;
    this.stamps = undefined;
    const listedAt = Date.now();
    const listing = await listFiles(this.root);
    const wanted = this.worthIndexing(listing);
    const progress = { indexed: 0, total: wanted.size };
    this.progress = progress;

    const updates: FileUpdate[] = [];
    const queue = wanted.entries();
    const work = async (): Promise<void> => {
      for (const [path, blob] of queue) {
        if (!this.isCurrent(path, blob)) updates.push(await this.load(path, blob));
        progress.indexed++;
        while (performance.now() - this.turnStarted > LONGEST_TURN_MS) await this.yieldToEventLoop();
      }
    };
    const outcomes = await Promise.allSettled(Array.from({ length: FILES_IN_FLIGHT }, work));

    // The updates are applied all at once, so that no plan is read against half of a change.
    this.index.paths = [...listing.keys()];
    for (const path of this.versions.keys()) if (!wanted.has(path)) this.forget(path);
    for (const { path, version, file } of updates) {
      this.versions.set(path, version);
      this.index.set(path, file);
    }
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    if (!this.isStamping && isCheckout(this.root)) void this.takeStamps(listing, listedAt);
  }

  /** Stamps the tree, after the caller has had its answer. Stamps that are overtaken by a change simply never match. */
  private async takeStamps(listing: Listing, listedAt: number): Promise<void> {
    this.isStamping = true;
    await setImmediate();
    this.stamps = await TreeStamps.take(this.root, listing, listedAt);
    this.isStamping = false;
  }

  private async yieldToEventLoop(): Promise<void> {
    await setImmediate();
    if (performance.now() - this.turnStarted > LONGEST_TURN_MS) this.turnStarted = performance.now();
  }

  private worthIndexing(listing: Listing): Listing {
    const rules = [...listing.keys()]
      .filter((path) => path === ".gitattributes" || path.endsWith("/.gitattributes"))
      .sort((a, b) => a.length - b.length)
      .flatMap((path) => attributeRules(this.root, path));
    return new Map([...listing].filter(([path]) => !isSkippedPath(path) && !isExcluded(rules, path)));
  }

  private isCurrent(path: string, blob: string | undefined): boolean {
    const version = this.versions.get(path);
    if (blob && blob === version?.blob) return true;
    return version?.stamp !== undefined && version.stamp === stampOf(this.stat(path));
  }

  private async load(path: string, listedBlob: string | undefined): Promise<FileUpdate> {
    const known = listedBlob && this.loadKnown(path, listedBlob);
    if (known) return known;

    const stats = this.stat(path);
    const stamp = stampOf(stats);
    const content = stats?.isFile() && stats.size <= MAX_FILE_BYTES && this.read(path);
    if (!content) return { path, version: { stamp }, file: undefined };
    // Not the listed id, if the file has been written since, or git filters it.
    const blob = blobId(content, listedBlob);
    const version = { blob, stamp };
    const shared = this.catalog.share(path, blob);
    if (shared || blob === this.versions.get(path)?.blob) return { path, version, file: shared };
    const facts = await this.finder.find(path, blob, content);
    return { path, version, file: facts ? this.catalog.add(path, blob, facts) : undefined };
  }

  private loadKnown(path: string, blob: string): FileUpdate | undefined {
    const shared = this.catalog.share(path, blob);
    if (shared) return { path, version: { blob }, file: shared };
    const facts = this.finder.recall(path, blob);
    if (facts === undefined) return undefined;
    return { path, version: { blob }, file: facts ? this.catalog.add(path, blob, facts) : undefined };
  }

  private forget(path: string): void {
    this.versions.delete(path);
    this.index.set(path, undefined);
  }

  private stat(path: string): Stats | undefined {
    return unlessUnreadable(() => lstatSync(join(this.root, path)));
  }

  private read(path: string): Buffer | undefined {
    return unlessUnreadable(() => readFileSync(join(this.root, path)));
  }
}

function stampOf(stats: Stats | undefined): string | undefined {
  if (!stats || Date.now() - stats.ctimeMs < COARSEST_TICK_MS) return undefined;
  return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
