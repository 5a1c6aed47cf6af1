// Loads better-sqlite3. package.json allows two major versions, and npm installs the newest whose `engines` fit:
// 13, which ships its binaries, on Node 22 and later; and 12, which an install script builds, on Node 20.
import type BetterSqlite3 from "better-sqlite3";
import { TetherError } from "../core/errors.ts";
import { dependencyVersion, loadNative, reinstallAdvice } from "../system/installation.ts";

export type Database = BetterSqlite3.Database;

const PACKAGE = "better-sqlite3";
/** The Node-API that version 13 is built for. Under an earlier one, loading it is a segmentation fault. */
const NODE_API_OF_13 = 10;

let loaded: typeof BetterSqlite3 | undefined;

export function loadSqlite(): typeof BetterSqlite3 {
  loaded ??= loadInstalled(dependencyVersion(PACKAGE));
  return loaded;
}

/** The file's format, which is 0 until its schema has been created. */
export function formatOf(database: Database): number {
  return database.pragma("user_version", { simple: true }) as number;
}

/** The database's size in bytes. */
export function sizeOf(database: Database): number {
  return database
    .prepare("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    .pluck()
    .get() as number;
}

/** A number that changes whenever another connection commits. Asking for it reads no table. */
export function dataVersionOf(database: Database): number {
  return database.pragma("data_version", { simple: true }) as number;
}

/** Has a connection prepare each text once. For most writes of the record, preparing takes longer than running. */
export function keepingStatements(database: Database): Database {
  const prepare = database.prepare.bind(database);
  const statements = new Map<string, BetterSqlite3.Statement>();
  const prepareOnce = (sql: string): BetterSqlite3.Statement => {
    const kept = statements.get(sql);
    if (kept && !kept.busy) return kept.reader ? kept.pluck(false) : kept;
    const statement = prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
  return Object.assign(database, { prepare: prepareOnce });
}

function loadInstalled(version: string): typeof BetterSqlite3 {
  const { node, napi } = process.versions;
  const isOnNode20 = node.startsWith("20.");
  if (!version.startsWith("12.")) {
    if (Number(napi) >= NODE_API_OF_13) return loadNative(PACKAGE, requireAddon, "npm run build-release");
    const stay = isOnNode20 ? `\nTo stay on Node 20, you need ${PACKAGE} 12. ${reinstallAdvice()}` : "";
    throw new TetherError(
      `${PACKAGE} ${version} does not run on Node ${node}. Upgrade to Node 22.14, or to 24 or later.${stay}`,
    );
  }
  try {
    return loadNative(PACKAGE, requireAddon, "npm run install");
  } catch (error) {
    // On a later Node, building it again is no cure: it aborts on Node 24.20.
    if (isOnNode20) throw error;
    throw new TetherError(
      `tether was installed with ${PACKAGE} ${version}, which is for Node 20, and this is Node ${node}.\n${reinstallAdvice()}`,
    );
  }
}

function requireAddon(require: NodeJS.Require): typeof BetterSqlite3 {
  const Sqlite = require(PACKAGE) as typeof BetterSqlite3;
  // The addon itself is only loaded by the first connection.
  new Sqlite(":memory:").close();
  return Sqlite;
}
