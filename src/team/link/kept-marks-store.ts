import { createHmac } from "node:crypto";
import type { Database } from "../../store/sqlite.ts";

const HANDLE_LENGTH = 12;
/** How often a list's time is renewed. The same lists are kept over and over, and durable writes are slow. */
const RENEW_AFTER_MS = 60_000;

/**
 * Lists of marks, each under a handle. A mark would confirm a guess at its line's text, so only the handle
 * leaves the machine.
 */
export class KeptMarksStore {
  private readonly database: Database;
  private readonly key: Buffer;

  constructor(database: Database) {
    this.database = database;
    this.key = database.prepare("SELECT key FROM kept_marks_key").pluck().get() as Buffer;
  }

  /** Stores a list. Its handle is always the same, and says nothing to anyone without this database. */
  keep(marks: string[]): string {
    const text = JSON.stringify(marks);
    const handle = createHmac("sha256", this.key).update(text).digest("base64url").slice(0, HANDLE_LENGTH);
    this.database
      .prepare(`
        INSERT INTO kept_marks (handle, marks, kept_at) VALUES (:handle, :text, :now)
        ON CONFLICT (handle) DO UPDATE SET kept_at = :now WHERE kept_at < :now - ${RENEW_AFTER_MS}`)
      .run({ handle, text, now: Date.now() });
    return handle;
  }

  find(handle: string): string[] | undefined {
    const text = this.database.prepare("SELECT marks FROM kept_marks WHERE handle = ?").pluck().get(handle);
    return typeof text === "string" ? JSON.parse(text) : undefined;
  }

  /** Forgets the other lists that were last kept before the time `olderThan`, give or take a minute. */
  prune(stillUsed: Set<string>, olderThan: number): void {
    this.database
      .prepare("DELETE FROM kept_marks WHERE kept_at < ? AND handle NOT IN (SELECT value FROM json_each(?))")
      .run(olderThan, JSON.stringify([...stillUsed]));
  }
}
