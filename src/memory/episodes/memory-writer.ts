// How a session's memory reaches the database.
import type { Database } from "../../store/sqlite.ts";
import type { DatabaseWrite } from "../../store/write-behind.ts";
import type { Logger } from "../../system/logger.ts";

/** A session's way to the database. No write throws: one that fails is logged and dropped. */
export interface MemoryWriter {
  add(write: DatabaseWrite): void;
  /** Makes the write before it returns, unless the database is busy. */
  addNow(write: DatabaseWrite): void;
  /** Queues a write about something that happened at this time, and may have been reported late. */
  addInOrder(at: number, write: DatabaseWrite): void;
  /** Resolves when what `add` was given is written, or soon after if the database is busy. */
  caughtUp(): Promise<void>;
  /** The connection, for reading. May throw. */
  connection(): Database;
}

/** A writer with no queue, for a process that waits for the database anyway. */
export function directWriter(database: Database, log: Logger): MemoryWriter {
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
