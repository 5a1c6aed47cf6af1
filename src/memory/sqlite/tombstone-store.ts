// What the user has had forgotten, kept in a form that says only enough to refuse it.
import { createHash } from "node:crypto";
import { countShared, unique } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import { queryTerms } from "../recall/search-terms.ts";

export type Forgettable = "memory" | "observation" | "pin" | "summary" | "thread" | "session";

/** Short hashes of a text's terms, sorted, by which the text is recognised without being kept. */
type TermPrint = string[];

const ALIKE = 0.75;
const CONTAINED = 0.9;
/** Fewer terms than this turn up together in a long text by chance. */
const DISTINCTIVE = 6;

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

/** The hash under which an item is kept, as a pin's key is text too. */
function hashedRef(ref: string): string {
  return createHash("sha256").update(ref).digest("hex").slice(0, 32);
}

function termPrint(text: string): TermPrint {
  const hashes = queryTerms(text).map((term) => createHash("sha256").update(term).digest("hex").slice(0, 5));
  return unique(hashes).sort();
}

/** Whether `later` says the same in nearly the same words, alone or among other things. */
function repeats(later: ReadonlySet<string>, earlier: TermPrint): boolean {
  const shared = countShared(earlier, later);
  if (shared === 0) return false;
  if ((2 * shared) / (later.size + earlier.length) >= ALIKE) return true;
  return earlier.length >= DISTINCTIVE && shared / earlier.length >= CONTAINED;
}
