import { closeSync, existsSync, openSync } from "node:fs";
import { codeOf } from "../core/errors.ts";
import { loadSqlite } from "./sqlite.ts";

export interface ProcessLock {
  release(): void;
}

/**
 * Takes a lock that one process can hold, or returns nothing if another has it. Node has no flock;
 * an open SQLite write transaction is one, and the kernel frees it however that process dies.
 */
export function tryProcessLock(path: string): ProcessLock | undefined {
  // Closing a file that exists would drop the lock, if this process is the one that has it.
  if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
  const database = new (loadSqlite())(path, { timeout: 0 });
  try {
    database.pragma("journal_mode = MEMORY");
    // IMMEDIATE, not EXCLUSIVE: racing processes could each block the other's upgrade, and all lose.
    database.exec("BEGIN IMMEDIATE");
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    if (codeOf(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
