import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { containsPath } from "../../core/paths.ts";
import { isFolder } from "../../system/folders.ts";
import type { Logger } from "../../system/logger.ts";
import { Serial } from "../../system/serial.ts";
import type { IndexProgress } from "../registry.ts";
import type { FileId } from "./catalog.ts";
import type { FileLoader, ReadFile } from "./file-loader.ts";
import { type Listing, listFiles } from "./listing.ts";
import { attributeRules, isExcluded, type PathRule } from "./path-patterns.ts";
import { isSkippedPath } from "./skipped-files.ts";
import { TreeWatch } from "./tree-watch.ts";
import { isTurnOver, nextTurn } from "./turns.ts";
import { WorktreeIndex } from "./worktree-index.ts";

/** How many files are loaded at once: enough to keep the parser's threads busy. */
const FILES_IN_FLIGHT = 32;

/** Keeps one worktree's index up to date. */
export class Indexer {
  /** As of the last refresh. It is replaced all at once, so that no plan is read against half of a change. */
  index: WorktreeIndex;
  progress: IndexProgress | undefined;
  private readonly root: string;
  private readonly loader: FileLoader;
  private readonly watch: TreeWatch;
  private readonly passes = new Serial();
  private upcoming: Promise<WorktreeIndex> | undefined;
  private attributes: PathRule[] = [];
  /** The files whose content git does not vouch for. */
  private readonly unvouched = new Map<string, ReadFile>();
  /** Any blob of the repository, which tells how it hashes them. */
  private someBlob: string | undefined;

  constructor(root: string, loader: FileLoader, log: Logger) {
    this.root = root;
    this.loader = loader;
    this.watch = new TreeWatch(root, log);
    this.index = WorktreeIndex.empty(loader.catalog);
  }

  /**
   * Brings the index up to date. A pass that has begun may be past the caller's file, so callers share the one
   * after it.
   */
  refresh(): Promise<WorktreeIndex> {
    this.progress ??= { indexed: 0, total: 0 };
    this.upcoming ??= this.passes.run(async () => {
      this.upcoming = undefined;
      try {
        await this.watch.follow((paths) => this.update(paths));
        return this.index;
      } finally {
        if (!this.upcoming) this.progress = undefined;
      }
    });
    return this.upcoming;
  }

  /** An index in which these files and folders are as they are now. It does not wait for the first refresh. */
  async glanceAt({ files, folders }: { files: string[]; folders: string[] }): Promise<WorktreeIndex> {
    if (folders.length > 0 && this.index.isWhole) return this.refresh();
    const listing: Listing = folders.length > 0 ? await listFiles(this.root, folders) : new Map();
    const paths = files.filter((path) => !isFolder(join(this.root, path)));
    for (const path of paths) if (existsSync(join(this.root, path))) listing.set(path, undefined);
    const ids = await this.load(listing, { indexed: 0, total: listing.size });
    return this.index.with([...paths, ...folders], ids);
  }

  close(): void {
    this.watch.close();
  }

  private async update(paths: string[]): Promise<Listing> {
    const listing = await listFiles(this.root, paths);
    if (paths.includes(".")) this.attributes = this.attributesIn(listing);
    for (const path of this.unvouched.keys())
      if (!listing.has(path) && paths.some((each) => containsPath(each, path))) this.unvouched.delete(path);
    this.progress = { indexed: 0, total: listing.size };
    this.index = this.index.with(paths, await this.load(listing, this.progress));
    return listing;
  }

  private attributesIn(listing: Listing): PathRule[] {
    return [...listing.keys()]
      .filter((path) => path.endsWith(".gitattributes") && posix.basename(path) === ".gitattributes")
      .sort((a, b) => a.length - b.length)
      .flatMap((path) => attributeRules(this.root, path));
  }

  private async load(listing: Listing, progress: IndexProgress): Promise<FileId[]> {
    const ids: FileId[] = [];
    const queue = listing.entries();
    let hasFailed = false;
    const work = async (): Promise<void> => {
      for (const [path, blob] of queue) {
        this.someBlob ??= blob;
        ids.push(this.recall(path, blob) ?? (await this.read(path, blob)));
        progress.indexed++;
        if (isTurnOver() && listing.size > FILES_IN_FLIGHT) await nextTurn();
        if (hasFailed) return;
      }
    };
    await Promise.all(Array.from({ length: FILES_IN_FLIGHT }, work)).catch((error) => {
      hasFailed = true;
      throw error;
    });
    this.loader.catalog.commit();
    return ids;
  }

  private recall(path: string, blob: string | undefined): FileId | undefined {
    if (isSkippedPath(path) || isExcluded(this.attributes, path)) return this.loader.skip(path);
    return blob === undefined ? undefined : this.loader.recall(path, blob);
  }

  private async read(path: string, listedBlob: string | undefined): Promise<FileId> {
    const file = await this.loader.read(this.root, path, this.unvouched.get(path), this.someBlob);
    const isAsListed = listedBlob !== undefined && this.loader.catalog.find(path, listedBlob) === file.id;
    if (file.stamp && !isAsListed) this.unvouched.set(path, file);
    return file.id;
  }
}
