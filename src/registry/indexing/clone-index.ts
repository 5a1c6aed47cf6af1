// The index of all a clone's worktrees. It is only a cache: one that is old or damaged is made anew.
import { closeSync, existsSync, mkdirSync, openSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, messageOf, TetherError } from "../../core/errors.ts";
import { type Database, formatOf, loadSqlite } from "../../store/sqlite.ts";
import type { Logger } from "../../system/logger.ts";
import { checksum } from "../checksum.ts";
import type { IndexProgress } from "../registry.ts";
import { Catalog, DamagedIndex, SCHEMA } from "./catalog.ts";
import { FileLoader, type Parser } from "./file-loader.ts";
import { Indexer } from "./indexer.ts";

/** After this many failures of the file, the index is kept in memory. */
const MOST_FAILURES = 3;
const FILES_BETWEEN_PRUNINGS = 500;

export interface IndexParts {
  path: string;
  /** Names the code that reads files. An index that another version made is dropped. */
  extractor: string;
  parser: Parser & { rest(): void };
  log: Logger;
}

/** An open database, with all that holds ids from it. */
interface Opened {
  database: Database;
  loader: FileLoader;
  indexers: Map<string, Indexer>;
  sizeWhenPruned: number;
}

export class CloneIndex {
  private readonly parts: IndexParts;
  private opened: Opened | undefined;
  private failures = 0;
  private isDamaged = false;
  private isClosed = false;

  constructor(parts: IndexParts) {
    this.parts = parts;
  }

  /** Runs `work` with a worktree's indexer, and again with a new one if the database is replaced meanwhile. */
  async use<T>(root: string, work: (indexer: Indexer) => Promise<T>): Promise<T> {
    for (;;) {
      if (this.isClosed) throw new TetherError("the registry is closed.");
      this.opened ??= this.open();
      const { opened } = this;
      const indexer = opened.indexers.get(root) ?? new Indexer(root, opened.loader, this.parts.log);
      opened.indexers.set(root, indexer);
      try {
        const result = await work(indexer);
        if (opened === this.opened) this.tidy(opened);
        return result;
      } catch (error) {
        if (opened !== this.opened) continue;
        if (!isDamage(error) || opened.database.memory) throw error;
        this.drop(error);
      }
    }
  }

  progress(root: string): IndexProgress | undefined {
    const progress = this.opened?.indexers.get(root)?.progress;
    return progress && { ...progress };
  }

  close(): void {
    this.isClosed = true;
    this.disconnect();
  }

  private open(): Opened {
    const { path, extractor, parser } = this.parts;
    const isInMemory = this.failures >= MOST_FAILURES;
    let database: Database | undefined;
    try {
      const format = Number.parseInt(checksum([extractor, SCHEMA]).slice(0, 7), 16) + 1;
      if (this.isDamaged && !isInMemory) remove(path);
      this.isDamaged = false;
      database = isInMemory ? create(new (loadSqlite())(":memory:"), format) : connect(path, format);
      const loader = new FileLoader(new Catalog(database), parser);
      return { database, loader, indexers: new Map(), sizeWhenPruned: 0 };
    } catch (error) {
      database?.close();
      if (isInMemory) throw error;
      this.drop(error);
      return this.open();
    }
  }

  /** Lets go of worktrees that have been removed, and now and then of the files that none has any longer. */
  private tidy(opened: Opened): void {
    const {
      indexers,
      loader: { catalog },
    } = opened;
    for (const [root, indexer] of indexers) {
      if (indexer.progress || existsSync(root)) continue;
      indexer.close();
      indexers.delete(root);
    }
    if ([...indexers.values()].some(({ progress }) => progress)) return;
    this.parts.parser.rest();

    const indexes = [...indexers.values()].map(({ index }) => index).filter(({ isWhole }) => isWhole);
    if (indexes.length === 0 || catalog.size < opened.sizeWhenPruned + FILES_BETWEEN_PRUNINGS) return;
    opened.sizeWhenPruned = catalog.size;
    const inUse = [...catalog.roles.keys()].filter((id) => indexes.some((index) => index.has(id)));
    if (!catalog.isMostlyUnused(inUse.length)) return;
    catalog.keepOnlyFactsOf(inUse);
    this.disconnect();
  }

  private drop(error: unknown): void {
    this.parts.log.warn({ reason: messageOf(error) }, "dropped the index");
    this.failures++;
    this.isDamaged = true;
    this.disconnect();
  }

  private disconnect(): void {
    const { opened } = this;
    this.opened = undefined;
    for (const indexer of opened?.indexers.values() ?? []) indexer.close();
    opened?.database.close();
  }
}

function isDamage(error: unknown): boolean {
  return error instanceof DamagedIndex || Boolean(codeOf(error)?.startsWith("SQLITE_"));
}

/** Opens the file if it has this format, and else a new one in its place. */
function connect(path: string, format: number): Database {
  if (existsSync(path)) {
    const found = openFile(path);
    if (formatOf(found) === format) return found;
    found.close();
  }
  remove(path);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  closeSync(openSync(path, "a", 0o600));
  return create(openFile(path), format);
}

function openFile(path: string): Database {
  const database = new (loadSqlite())(path, { timeout: 0 });
  try {
    // Ids are counted in this process, so no other may write.
    return database.exec(
      "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL",
    );
  } catch (error) {
    database.close();
    throw error;
  }
}

function create(database: Database, format: number): Database {
  return database.exec(`BEGIN; ${SCHEMA} PRAGMA user_version = ${format}; COMMIT`);
}

function remove(path: string): void {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
}
