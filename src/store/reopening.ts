import { dirname } from "node:path";
import { inodeOf } from "../system/files.ts";
import { currentStateFolder } from "../system/state-folder.ts";
import { databasePath } from "../system/workspace.ts";
import { markPresent } from "./presence.ts";
import type { Database } from "./sqlite.ts";

/**
 * A connection that lasts a session. If the database is deleted and its master puts it back, this carries on in the
 * new file, where a plain connection would write to one that nobody reads.
 */
export function reopening(path: string, open: (path: string) => Database): Database {
  let database = open(path);
  let inode = inodeOf(path);

  function current(): Database {
    if (!database.open || database.inTransaction || inodeOf(database.name) === inode) return database;
    const clone = { stateFolder: currentStateFolder({ stateFolder: dirname(database.name) }) };
    const found = inodeOf(databasePath(clone));
    if (found === undefined) return database;
    // The old one is not closed, as a statement of it may still be in use.
    database = open(databasePath(clone));
    inode = found;
    markPresent(clone);
    return database;
  }

  return new Proxy(database, {
    get(_first, key: keyof Database): unknown {
      const target = key === "close" ? database : current();
      const member = target[key];
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}
