import type { Database } from "../../store/sqlite.ts";
import type { DatabaseWrite } from "../../store/write-behind.ts";
import type { Logger } from "../../system/logger.ts";

/** A session's way to the database. No write throws: one that fails is logged and dropped. */
export interface MemoryWriter {
  add(write: DatabaseWrite): void;
  /** Written before this returns, unless the database is busy. */
  addNow(write: DatabaseWrite): void;
  /** For something that happened at this time, and may have been heard of late. */
  addInOrder(at: number, write: DatabaseWrite): void;
  /** Resolves when what `add` was given is written, or soon after if the database is busy. */
  caughtUp(): Promise<void>;
  /** For reading. May throw. */
  connection(): Database;
}

/** For a process that waits for the database anyway. */
export function directLedger(database: Database, log: Logger): MemoryWriter {
  const add = (write: DatabaseWrite): void => {
    try {
      database.transaction(write).immediate(database);
    } catch (error) {
      log.warn({ err: error }, "dropped a part of the memory");
    }
  };
  return {
    add,
    addNow: add,
    addInOrder: (_at, write) => add(write),
    caughtUp: async () => {},
    connection: () => database,
  };
}
