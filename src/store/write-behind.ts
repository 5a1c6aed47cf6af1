// Writes for a process that must never wait for the database, nor fail with it.
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../core/errors.ts";
import type { Logger } from "../system/logger.ts";
import { joinDatabase, requireOwnFormat } from "./database.ts";
import { reopening } from "./reopening.ts";
import { type Database, keepingStatements } from "./sqlite.ts";

/** How long a write waits for others to join it. It is lost if the process is killed meanwhile. */
const BATCH_MS = 20;
const WHILE_BUSY_MS = 200;
/** The wait for a busy database. It is short, as SQLite blocks the event loop, and keystrokes with it. */
const BUSY_MS = 5;
/** The wait at the end, which has to outlast a `mem forget` that is rewriting a large database. */
const LAST_BUSY_MS = 10_000;
const CATCH_UP_MS = 1000;
const RETRY_MS = 20;
/** The size of the page cache. What is written is seldom read again, and by default SQLite would keep 16 MB of it. */
const CACHE_KIB = 1000;
const MOST_AT_ONCE = 50;

export type DatabaseWrite = (database: Database) => void;

/** Makes writes in order, a little later. They wait out a busy database; one that fails is logged and dropped. */
export class WriteBehind {
  private readonly path: string;
  private readonly log: Logger;
  private readonly waiting: DatabaseWrite[] = [];
  private database: Database | undefined;
  private timer: NodeJS.Timeout | undefined;
  private dropped = 0;
  private isClosed = false;

  constructor(path: string, log: Logger) {
    this.path = path;
    this.log = log;
  }

  add(write: DatabaseWrite): void {
    if (this.isClosed) return;
    this.waiting.push(write);
    this.flushIn(BATCH_MS);
  }

  /** Makes a write at once, after the queued ones. If the database is busy, or those are many, it stays queued too. */
  addNow(write: DatabaseWrite): void {
    this.add(write);
    if (!this.isClosed) this.flush(MOST_AT_ONCE, BUSY_MS);
  }

  /** Makes the queued writes now, unless the database stays busy. */
  async caughtUp(): Promise<void> {
    const deadline = performance.now() + CATCH_UP_MS;
    while (this.waiting.length > 0 && !this.isClosed && performance.now() < deadline) {
      const wasBusy = !this.flush(MOST_AT_ONCE, BUSY_MS);
      if (this.waiting.length > 0) await sleep(wasBusy ? RETRY_MS : 0);
    }
  }

  /** The queue's connection, which may also be used for reading. Throws if it cannot be opened. */
  connection(busyMs: number = BUSY_MS): Database {
    this.database ??= reopening(this.path, (path) => {
      const database = joinDatabase(path, busyMs);
      database.pragma(`cache_size = -${CACHE_KIB}`);
      return keepingStatements(database);
    });
    return this.database;
  }

  /** Whether any write has been dropped. */
  get hasGaps(): boolean {
    return this.dropped > 0;
  }

  /** Makes the writes that wait, and then `last`. */
  close(last: DatabaseWrite): void {
    if (this.isClosed) return;
    this.isClosed = true;
    clearTimeout(this.timer);
    this.waiting.push(last);
    this.flush(this.waiting.length, LAST_BUSY_MS);
    this.dropped += this.waiting.length;
    if (this.hasGaps) this.log.warn({ dropped: this.dropped }, "the record is incomplete");
    this.database?.close();
  }

  private flushIn(delayMs: number): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.waiting.length === 0) return;
      const wasBusy = !this.flush(MOST_AT_ONCE, BUSY_MS);
      if (this.waiting.length > 0) this.flushIn(wasBusy ? WHILE_BUSY_MS : 0);
    }, delayMs).unref();
  }

  /** Makes the first `count` writes. False if the database was busy, and they are still queued. */
  private flush(count: number, busyMs: number): boolean {
    try {
      const database = this.connection(busyMs);
      database.pragma(`busy_timeout = ${busyMs}`);
      database
        .transaction(() => {
          requireOwnFormat(database);
          for (const write of this.waiting.slice(0, count)) this.attempt(write, database);
        })
        .immediate();
    } catch (error) {
      if (codeOf(error)?.startsWith("SQLITE_BUSY")) return false;
      this.log.warn({ err: error }, "cannot write the record");
      this.dropped += Math.min(count, this.waiting.length);
    }
    this.waiting.splice(0, count);
    return true;
  }

  private attempt(write: DatabaseWrite, database: Database): void {
    try {
      database.transaction(write)(database);
    } catch (error) {
      // Some failures, such as a full disk, end the whole transaction.
      if (!database.inTransaction) throw error;
      this.log.warn({ err: error }, "dropped a part of the record");
      this.dropped++;
    }
  }
}
