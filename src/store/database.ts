// Opens the clone's database, and brings it to the current format.
import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { explainFault } from "../core/faults.ts";
import { requireNoEarlierAgents } from "./earlier-release.ts";
import { enterWalMode, fileSystemFault } from "./file-system.ts";
import { FIRST_FORMAT, FIRST_SCHEMA, MIGRATIONS } from "./migrations.ts";
import { type Database, formatOf, loadSqlite } from "./sqlite.ts";

export const CURRENT_FORMAT = FIRST_FORMAT + MIGRATIONS.length;
/** How long anyone waits for a long migration that another process has begun. */
export const MIGRATION_TIMEOUT_MS = 10 * 60_000;
const BUSY_MS = 5000;
const QUICK_TO_MIGRATE_BYTES = 20e6;

/** Opens the clone's database for writing, creating or migrating it first. */
export function openDatabase(path: string): Database {
  return explainingFailures(path, () => {
    // SQLite gives its -wal and -shm files the permissions of this one. Closing a file that
    // exists would drop the locks of this process's other connections to it.
    if (existsSync(path)) inspectDatabase(path, requireReadyToMigrate);
    else closeSync(openSync(path, "a", 0o600));
    const timeout = awaitsLongMigration(path) ? MIGRATION_TIMEOUT_MS : BUSY_MS;
    const database = new (loadSqlite())(path, { timeout });
    enterWalMode(database);
    setConnectionPragmas(database);
    // The schema needs no sync of its own: the next commit syncs it, and one that is lost is made again.
    database.pragma("synchronous = NORMAL");
    database.transaction(() => migrate(database)).immediate();
    // This setting is not kept in the file, and WAL's default can lose an acknowledged commit on power loss.
    database.pragma("synchronous = FULL");
    database.pragma(`busy_timeout = ${BUSY_MS}`);
    return database;
  });
}

/** Opens another connection to a file that has been created and migrated already. It takes no lock. */
export function joinDatabase(path: string, busyMs: number): Database {
  const database = new (loadSqlite())(path, { fileMustExist: true, timeout: busyMs });
  try {
    database.pragma("synchronous = NORMAL");
    setConnectionPragmas(database);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Reads through a read-only connection, because even closing a writable one would checkpoint a file that is refused. */
export function inspectDatabase<T>(path: string, read: (database: Database) => T): T {
  const database = new (loadSqlite())(path, { readonly: true });
  try {
    requireReadableFormat(path, formatOf(database));
    return read(database);
  } finally {
    database.close();
  }
}

/** Checks the file without changing it, and returns its format. */
export function verifyDatabase(path: string): number {
  return explainingFailures(path, () =>
    inspectDatabase(path, (database) => {
      const result = database.pragma("quick_check", { simple: true });
      if (result !== "ok") throw Object.assign(new Error(String(result)), { code: "SQLITE_CORRUPT" });
      return formatOf(database);
    }),
  );
}

/** Creates the schema if the database is empty, and then runs the migrations that it has not had. */
export function migrate(database: Database): void {
  const format = formatOf(database);
  if (format >= CURRENT_FORMAT) return;
  const steps = format === 0 ? [FIRST_SCHEMA, ...MIGRATIONS] : MIGRATIONS.slice(format - FIRST_FORMAT);
  for (const step of steps) {
    if (typeof step === "string") database.exec(step);
    else step(database);
  }
  database.pragma(`user_version = ${CURRENT_FORMAT}`);
}

/**
 * Throws if a migration is due while an earlier release's agents still run. It reads one snapshot, or the agents of
 * a command that has just migrated the file would be taken for earlier ones.
 */
export function requireReadyToMigrate(database: Database): void {
  database.transaction(() => needsMigration(database) && requireNoEarlierAgents(database))();
}

/** Throws if a newer release has migrated the file since a long-running process opened it. */
export function requireOwnFormat(database: Database): void {
  const format = formatOf(database);
  if (format !== CURRENT_FORMAT) throw new Error(`another release's database (format ${format})`);
}

export function hasEarlierFormat(path: string): boolean {
  return existsSync(path) && explainingFailures(path, () => inspectDatabase(path, needsMigration));
}

export function awaitsLongMigration(path: string): boolean {
  return (
    (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > QUICK_TO_MIGRATE_BYTES && hasEarlierFormat(path)
  );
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

function requireReadableFormat(path: string, format: number): void {
  if (format > CURRENT_FORMAT) {
    throw new TetherError(
      `${path} was written by a newer release of tether (format ${format}; this one reads up to ` +
        `${CURRENT_FORMAT}). It was left untouched. Upgrade tether to use it.`,
      ExitCode.masterUnreachable,
    );
  }
  if (format !== 0 && format < FIRST_FORMAT) {
    throw new TetherError(
      `${path} was written by a version of tether from before its first release (format ${format}; this one ` +
        `reads none below ${FIRST_FORMAT}). It was left untouched. Run \`tether master stop\` and move it aside, ` +
        "with any -wal and -shm file; tether then starts a new, empty one.",
      ExitCode.masterUnreachable,
    );
  }
}

function needsMigration(database: Database): boolean {
  return formatOf(database) < CURRENT_FORMAT;
}

function setConnectionPragmas(database: Database): void {
  database.pragma("foreign_keys = ON");
  // What the user has had forgotten must not linger in free pages.
  database.pragma("secure_delete = ON");
}
