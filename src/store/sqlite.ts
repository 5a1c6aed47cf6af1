import type BetterSqlite3 from "better-sqlite3";
import { loadNative } from "../system/installation.ts";

export type Database = BetterSqlite3.Database;

let loaded: typeof BetterSqlite3 | undefined;

export function loadSqlite(): typeof BetterSqlite3 {
  loaded ??= loadNative("better-sqlite3", (require) => {
    const Sqlite = require("better-sqlite3") as typeof BetterSqlite3;
    // The addon itself is only loaded by the first connection.
    new Sqlite(":memory:").close();
    return Sqlite;
  });
  return loaded;
}
