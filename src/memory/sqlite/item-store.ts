// All that may come back with a prompt, bar threads, in one shape for the user to look through.

import type { Database } from "../../store/sqlite.ts";
import { NOTE_ID, NoteStore, PROJECT_SCOPE } from "./note-store.ts";

const ITEMS = `
  SELECT * FROM (
    SELECT layer AS kind, id, title, text, session_id AS session, updated_at AS updatedAt FROM memories
    UNION ALL
    SELECT 'pin', slot, key, text, NULL, at FROM notes WHERE scope = '${PROJECT_SCOPE}' AND kind = 'pin'
    UNION ALL
    SELECT 'summary', ${NOTE_ID}, key, text, scope, at FROM notes WHERE kind = 'deliverable'
  )`;

export interface Item {
  kind: "memory" | "observation" | "pin" | "summary" | "thread";
  /** The item's id. A pin's is its key, and a session's first summary has the session's. */
  id: string;
  title: string;
  text: string;
  session: string | null;
  updatedAt: number;
}

export class ItemStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** The items of a kind, or of all kinds, the latest first. */
  list({ kind, limit = -1 }: { kind?: Item["kind"]; limit?: number } = {}): Item[] {
    return this.database
      .prepare<object, Item>(
        `${ITEMS} WHERE :kind IS NULL OR kind = :kind ORDER BY updatedAt DESC, kind, id LIMIT :limit`,
      )
      .all({ kind: kind ?? null, limit });
  }

  find(kind: Item["kind"], id: string): Item | undefined {
    return this.database.prepare<string[], Item>(`${ITEMS} WHERE kind = ? AND id = ?`).get(kind, id);
  }

  summariesOf(sessionId: string): Item[] {
    return this.database
      .prepare<[string], Item>(`${ITEMS} WHERE kind = 'summary' AND session = ?`)
      .all(sessionId);
  }

  /** A few of the items and threads whose ids start so. No pin is among them, as a key is given whole. */
  startingWith(idPrefix: string): Item[] {
    const threads = "SELECT 'thread', id, objective, state, NULL, updated_at FROM threads";
    return this.database
      .prepare<object, Item>(`
        SELECT * FROM (${ITEMS} UNION ALL ${threads})
        WHERE kind <> 'pin' AND id >= :idPrefix AND id < :idPrefix || '~' LIMIT 5`)
      .all({ idPrefix });
  }

  /** A few of the trace ids that start so. */
  tracesStartingWith(idPrefix: string): string[] {
    return this.database
      .prepare<object, string>(
        "SELECT id FROM events WHERE id >= :idPrefix AND id < :idPrefix || '~' LIMIT 5",
      )
      .pluck()
      .all({ idPrefix });
  }

  /** Writes a project pin or a summary with the time that it is given. */
  putNote({ kind, id, title, text, session, updatedAt }: Item): void {
    const notes = new NoteStore(this.database);
    if (kind !== "pin") {
      notes.keep({ kind: "deliverable", sessionId: session ?? id, id, at: updatedAt, key: title, text });
      return;
    }
    this.database
      .prepare("UPDATE notes SET at = ? WHERE scope = ? AND kind = 'pin' AND slot = ?")
      .run(updatedAt, PROJECT_SCOPE, notes.pin(PROJECT_SCOPE, id, text).key);
  }
}
