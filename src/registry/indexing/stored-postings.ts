// An inverted index in SQLite. A row for each term of each file would be tens of millions of rows, so a row holds a
// term's postings for a whole segment of files. FTS5 is no use here: it does not give out how often a file has a term.
import type BetterSqlite3 from "better-sqlite3";
import type { Database } from "../../store/sqlite.ts";
import type { Bag } from "../bag.ts";
import type { TermId } from "../terms.ts";
import { Postings } from "./postings.ts";

export const FILES_PER_SEGMENT = 2048;
/** A row's key is its segment, its field and its term, in that order. */
const [SEGMENT_STEP, FIELD_STEP] = [2 ** 32, 2 ** 30];

/** The postings of one field. Those of the last segment stay in memory until it is full. */
export class StoredPostings {
  private readonly firstKey: number;
  private readonly select: BetterSqlite3.Statement<[number], Buffer>;
  private readonly insert: BetterSqlite3.Statement;
  private open = new Postings();

  constructor(database: Database, field: number) {
    this.firstKey = field * FIELD_STEP;
    this.select = database
      .prepare<[number], Buffer>(
        `SELECT entries FROM segments CROSS JOIN postings ON key = segment * ${SEGMENT_STEP} + ?`,
      )
      .pluck();
    this.insert = database.prepare("INSERT INTO postings VALUES (?, ?)");
  }

  add(file: number, terms: Bag): void {
    this.open.add(file, terms);
  }

  /** Writes the last segment, which is full. */
  seal(segment: number): void {
    for (const term of Uint32Array.from(this.open.lists.keys()).sort())
      this.insert.run(segment * SEGMENT_STEP + this.firstKey + term, new Uint32Array(this.open.of(term)));
    this.open = new Postings();
  }

  /** A term's postings, in a new array. */
  of(term: TermId): Uint32Array {
    const parts = [
      ...this.select.all(this.firstKey + term),
      new Uint8Array(new Uint32Array(this.open.of(term)).buffer),
    ];
    const bytes = new Uint8Array(parts.reduce((total, { length }) => total + length, 0));
    let end = 0;
    for (const part of parts) {
      bytes.set(part, end);
      end += part.length;
    }
    return new Uint32Array(bytes.buffer);
  }
}
