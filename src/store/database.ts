import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { explainFault } from "../core/faults.ts";
import { requireNoEarlierAgents } from "./earlier-release.ts";
import { enterWalMode, fileSystemFault } from "./file-system.ts";
import { MIGRATIONS } from "./migrations.ts";
import { type Database, loadSqlite } from "./sqlite.ts";

/** How long anyone waits for a long migration that another process has begun. */
export const MIGRATION_TIMEOUT_MS = 10 * 60_000;
const BUSY_MS = 5000;
const QUICK_TO_MIGRATE_BYTES = 20e6;

/** Opens the clone's database for writing, creating or migrating it first. */
export function openDatabase(path: string): Database {
  return explainingFailures(path, () => {
    // SQLite gives its -wal and -shm files the permissions of this one. Closing a file that
    // exists would drop the locks of this process's other connections to it.
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
    inspectDatabase(path, requireReadyToMigrate);
    const timeout = awaitsLongMigration(path) ? MIGRATION_TIMEOUT_MS : BUSY_MS;
    const database = new (loadSqlite())(path, { timeout });
    enterWalMode(database);
    // Not kept in the file, and WAL's default can lose an acknowledged commit on power loss.
    database.pragma("synchronous = FULL");
    setUp(database);
    database.transaction(() => migrate(database)).immediate();
    database.pragma(`busy_timeout = ${BUSY_MS}`);
    return database;
  });
}

/** Another connection to a file that has been made and migrated, so this takes no lock. */
export function joinDatabase(path: string, busyMs: number): Database {
  const database = new (loadSqlite())(path, { fileMustExist: true, timeout: busyMs });
  try {
    database.pragma("synchronous = NORMAL");
    setUp(database);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** For a process that runs long: a newer release may have migrated the file since it was opened. */
export function requireOwnFormat(database: Database): void {
  const format = versionOf(database);
  if (format !== MIGRATIONS.length) throw new Error(`another release's database (format ${format})`);
}

/** Checks the file without changing it, and returns its format version. */
export function verifyDatabase(path: string): number {
  return explainingFailures(path, () =>
    inspectDatabase(path, (database) => {
      const result = database.pragma("quick_check", { simple: true });
      if (result !== "ok") throw Object.assign(new Error(String(result)), { code: "SQLITE_CORRUPT" });
      return versionOf(database);
    }),
  );
}

export function hasEarlierFormat(path: string): boolean {
  return existsSync(path) && explainingFailures(path, () => inspectDatabase(path, isEarlier));
}

export function awaitsLongMigration(path: string): boolean {
  return (
    (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > QUICK_TO_MIGRATE_BYTES && hasEarlierFormat(path)
  );
}

/** Read-only, because even closing a writable connection would checkpoint a newer release's file. */
export function inspectDatabase<T>(path: string, read: (database: Database) => T): T {
  const database = new (loadSqlite())(path, { readonly: true });
  try {
    const version = versionOf(database);
    if (version <= MIGRATIONS.length) return read(database);
    throw new TetherError(
      `${path} was written by a newer release of tether (format ${version}; this one reads up to ` +
        `${MIGRATIONS.length}). It was left untouched. Upgrade tether to use it.`,
      ExitCode.masterUnreachable,
    );
  } finally {
    database.close();
  }
}

function setUp(database: Database): void {
  database.pragma("foreign_keys = ON");
  // What the user has had forgotten must not linger in free pages.
  database.pragma("secure_delete = ON");
}

export function migrate(database: Database): void {
  const pending = MIGRATIONS.slice(versionOf(database));
  for (const migration of pending) {
    if (typeof migration === "string") database.exec(migration);
    else migration(database);
  }
  if (pending.length > 0) database.pragma(`user_version = ${MIGRATIONS.length}`);
}

function isEarlier(database: Database): boolean {
  return versionOf(database) < MIGRATIONS.length;
}

/** In one snapshot, or the agents of a command that has just migrated it would be taken for earlier ones. */
export function requireReadyToMigrate(database: Database): void {
  database.transaction(() => isEarlier(database) && requireNoEarlierAgents(database))();
}

function versionOf(database: Database): number {
  return database.pragma("user_version", { simple: true }) as number;
}

/** Runs an action on an SQLite file, and turns a failure into its cause and the next step. */
export function explainingFailures<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof TetherError) throw error;
    const cause = (codeOf(error) === "SQLITE_BUSY" && fileSystemFault(dirname(path))) || error;
    const why =
      explainFault(cause)?.message ??
      `${messageOf(error)}. Check its permissions and the free space on its disk.`;
    throw new TetherError(`cannot open ${path}: ${why}`, ExitCode.masterUnreachable);
  }
}
