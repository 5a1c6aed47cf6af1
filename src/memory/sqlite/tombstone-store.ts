// What the user has had forgotten, kept in a form that says only enough to refuse it.
import { createHash } from "node:crypto";
import type { Database } from "../../store/sqlite.ts";
import { repeats, type TermPrint, termPrint } from "../control/term-print.ts";

export type Forgettable = "memory" | "observation" | "pin" | "summary" | "thread" | "session";

export class TombstoneStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  add(kind: Forgettable, ref: string, texts: string[] = [], traces: string[] = []): void {
    this.database
      .prepare("INSERT OR REPLACE INTO forgotten (kind, ref, prints, traces) VALUES (?, ?, ?, ?)")
      .run(kind, hashedRef(ref), JSON.stringify(texts.map(termPrint)), JSON.stringify(traces));
  }

  has(kind: Forgettable, ref: string): boolean {
    const row = this.database
      .prepare("SELECT 1 FROM forgotten WHERE kind = ? AND ref = ?")
      .get(kind, hashedRef(ref));
    return row !== undefined;
  }

  coversText(text: string): boolean {
    const earlier = this.lists<TermPrint>("prints").flat();
    if (earlier.length === 0) return false;
    const later = new Set(termPrint(text));
    return earlier.some((print) => repeats(later, print));
  }

  /** Whether something forgotten was made of all these traces. */
  coversTraces(ids: string[]): boolean {
    if (ids.length === 0) return false;
    return this.lists<string>("traces").some((traces) => ids.every((id) => traces.includes(id)));
  }

  private lists<T>(column: "prints" | "traces"): T[][] {
    return this.database
      .prepare<[], string>(`SELECT ${column} FROM forgotten WHERE ${column} <> '[]'`)
      .pluck()
      .all()
      .map((json) => JSON.parse(json));
  }
}

/** A pin's key is text too. */
function hashedRef(ref: string): string {
  return createHash("sha256").update(ref).digest("hex").slice(0, 32);
}
