// What the database needs of its file system: locks, and a file that several processes can map (WAL mode).
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf } from "../core/errors.ts";
import { UNFIT_FILE_SYSTEM } from "../core/faults.ts";
import { type Database, loadSqlite } from "./sqlite.ts";

/** Switches to WAL mode, or throws. Where SQLite knows that it cannot, it keeps the old mode and reports no error. */
export function enterWalMode(database: Database): void {
  const mode = database.pragma("journal_mode = WAL", { simple: true });
  if (mode !== "wal") throw noWal(`the journal mode stays ${mode}`);
}

/** Writes to a new database in the folder, and removes it. Throws whatever stops that. */
export function tryFileSystem(folder: string): void {
  const trial = mkdtempSync(join(folder, "trial-"));
  let database: Database | undefined;
  try {
    database = new (loadSqlite())(join(trial, "trial.db"), { timeout: 0 });
    database.pragma("synchronous = OFF");
    enterWalMode(database);
    database.exec("CREATE TABLE trial (value)");
  } catch (error) {
    // Nobody else knows this file, so its lock cannot be taken at all.
    throw codeOf(error) === "SQLITE_BUSY" ? noWal(`a new ${messageOf(error)}`) : error;
  } finally {
    database?.close();
    rmSync(trial, { recursive: true, force: true });
  }
}

/**
 * Why the folder can hold no database, if that is down to its kind of file system. Ask when a lock seems to be
 * another process's: SQLite reports a file system without locks (ENOLCK) in the same way.
 */
export function fileSystemFault(folder: string): unknown {
  try {
    tryFileSystem(folder);
    return undefined;
  } catch (error) {
    return UNFIT_FILE_SYSTEM.test(codeOf(error) ?? "") ? error : undefined;
  }
}

function noWal(symptom: string): Error {
  return Object.assign(new Error(symptom), { code: "NO_WAL" });
}
