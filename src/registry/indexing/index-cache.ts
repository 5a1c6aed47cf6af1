import { closeSync, mkdirSync, openSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { type Database, loadSqlite } from "../../store/sqlite.ts";
import type { Logger } from "../../system/logger.ts";

const WRITES_PER_BATCH = 200;
const SPARE_ENTRIES = 2000;
const DAY_MS = 24 * 60 * 60 * 1000;

/** What was extracted from each blob. It only saves time, so no failure of it reaches the caller. */
export class IndexCache {
  private readonly path: string;
  private readonly extractor: string;
  private readonly log: Logger;
  private readonly unsaved = new Map<string, Buffer>();
  private connection: Connection | undefined;
  private rebuildsLeft = 2;
  private writesSincePruning = SPARE_ENTRIES;

  /** Entries that another version of the `extractor` made are dropped. */
  constructor(path: string, extractor: string, log: Logger) {
    this.path = path;
    this.extractor = extractor;
    this.log = log;
  }

  get(key: string): Buffer | undefined {
    const unsaved = this.unsaved.get(key);
    if (unsaved) return unsaved;
    const entry = this.attempt((connection) => connection.get(key));
    if (entry && Date.now() - entry.used_at > DAY_MS) this.put(key, entry.value);
    return entry?.value;
  }

  put(key: string, value: Buffer): void {
    this.unsaved.set(key, value);
    if (this.unsaved.size >= WRITES_PER_BATCH) this.save();
  }

  /** Saves, and now and then drops the least recently used entries beyond twice those in use. */
  settle(entriesInUse: number): void {
    this.save();
    if (this.writesSincePruning < SPARE_ENTRIES / 4) return;
    this.writesSincePruning = 0;
    this.attempt((connection) => connection.keepNewest(2 * entriesInUse + SPARE_ENTRIES));
  }

  close(): void {
    this.save();
    this.rebuildsLeft = -1;
    this.disconnect();
  }

  private save(): void {
    if (this.unsaved.size === 0) return;
    this.attempt((connection) => connection.putAll(this.unsaved));
    this.writesSincePruning += this.unsaved.size;
    this.unsaved.clear();
  }

  private attempt<T>(action: (connection: Connection) => T): T | undefined {
    if (this.rebuildsLeft < 0) return undefined;
    try {
      this.connection ??= connect(this.path, this.extractor);
      return action(this.connection);
    } catch (error) {
      this.log.warn({ reason: messageOf(error) }, "dropped the index cache");
      this.rebuildsLeft--;
      this.discard();
      return undefined;
    }
  }

  private discard(): void {
    try {
      this.disconnect();
      for (const suffix of ["", "-wal", "-shm"]) rmSync(this.path + suffix, { force: true });
    } catch {
      this.rebuildsLeft = -1;
    }
  }

  private disconnect(): void {
    const { connection } = this;
    this.connection = undefined;
    connection?.close();
  }
}

interface Connection {
  get(key: string): { value: Buffer; used_at: number } | undefined;
  putAll(entries: Map<string, Buffer>): void;
  keepNewest(count: number): void;
  close(): void;
}

function connect(path: string, extractor: string): Connection {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  closeSync(openSync(path, "a", 0o600));
  const database = new (loadSqlite())(path, { timeout: 100 });
  try {
    prepareTables(database, extractor);
    const select = database.prepare<[string], { value: Buffer; used_at: number }>(
      "SELECT value, used_at FROM entries WHERE key = ?",
    );
    const insert = database.prepare("INSERT OR REPLACE INTO entries (key, used_at, value) VALUES (?, ?, ?)");
    const prune = database.prepare(
      "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY used_at DESC LIMIT -1 OFFSET ?)",
    );
    return {
      get: (key) => select.get(key),
      putAll: database.transaction((entries: Map<string, Buffer>) => {
        for (const [key, value] of entries) insert.run(key, Date.now(), value);
      }),
      keepNewest: (count) => prune.run(count),
      close: () => database.close(),
    };
  } catch (error) {
    database.close();
    throw error;
  }
}

function prepareTables(database: Database, extractor: string): void {
  database.pragma("journal_mode = WAL");
  database.pragma("synchronous = OFF");
  database.exec(`
    CREATE TABLE IF NOT EXISTS extractor (version TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, used_at INTEGER NOT NULL, value BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS entries_by_use ON entries (used_at);`);
  if (database.prepare("SELECT version FROM extractor").pluck().get() === extractor) return;
  database.transaction(() => {
    database.exec("DELETE FROM entries; DELETE FROM extractor");
    database.prepare("INSERT INTO extractor (version) VALUES (?)").run(extractor);
  })();
}
