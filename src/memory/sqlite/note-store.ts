// Pins, and the search over them, over memories, and over what sessions saw and delivered.
// Secrets are removed here, so that no caller can forget to.
import { digestOf } from "../../core/digest.ts";
import { TetherError } from "../../core/errors.ts";
import { redact, redactJson } from "../../core/redaction.ts";
import { printsMemory, withoutNotes } from "../../core/remembered-text.ts";
import { cutMiddle, truncate } from "../../core/text.ts";
import { recallableTerms } from "../../store/format-4/notes.ts";
import { SessionStore } from "../../store/session-store.ts";
import type { Database } from "../../store/sqlite.ts";
import { queryTerms, searchTerms, snippet } from "../recall/search-terms.ts";

export const PROJECT_SCOPE = "__project__";
/** The SQL for a note's id. A session's first summary has no slot, and goes by the session's. */
export const NOTE_ID = "iif(slot = '', scope, slot)";

const MAX_KEY_LENGTH = 200;
const MAX_PIN_LENGTH = 2000;
const MAX_KEPT_LENGTH = { output: 4000, deliverable: 16_000 };
export const SNIPPET_LENGTH = 240;
export const DEFAULT_LIMIT = 10;

// A key says more than a text, and what someone chose to write down says more than what scrolled past.
const SCORE = `-bm25(note_terms, 3, 1, 1)
  * CASE kind WHEN 'pin' THEN 4 WHEN 'memory' THEN 3 WHEN 'output' THEN 1 ELSE 2 END`;
const IN_SESSION = `scope = '${PROJECT_SCOPE}' OR (scope = :sessionId AND kind <> 'deliverable')`;
const IN_PROJECT = `kind <> 'pin' OR scope IN ('${PROJECT_SCOPE}', :sessionId)
  OR scope IN (SELECT id FROM sessions WHERE state IN ('PENDING', 'RUNNING', 'WAITING_INPUT'))`;

export interface Pin {
  key: string;
  value: string;
}

/** A step's output under its command, or a result under the request that it answers. */
export interface SessionNote {
  kind: "output" | "deliverable";
  sessionId: string;
  /** A deliverable's id, which by default is the session's. */
  id?: string | undefined;
  at?: number;
  step?: number;
  key: string;
  text: string;
}

/** A memory or an observation under its title. */
export interface MemoryNote {
  kind: "memory" | "observation";
  id: string;
  key: string;
  text: string;
  files: readonly string[];
}

export interface Hit {
  kind: "pin" | SessionNote["kind"] | MemoryNote["kind"];
  /** A memory's, an observation's or a summary's id, a pin's key, or an output's session's id. */
  id: string;
  scope: string;
  /** The note's session. Null if it belongs to the project. */
  sessionId: string | null;
  step: number | null;
  key: string;
  /** A pin's whole value, or the part of another note around the match. */
  text: string;
  /** The score, where higher is better. It is comparable only within one search. */
  score: number;
}

export interface SearchOptions {
  sessionId?: string;
  /** Whether to search every session's notes, and not only this one's. Project pins are searched either way. */
  project: boolean;
  kinds?: readonly Hit["kind"][];
  limit?: number;
}

type Note = Pick<Hit, "kind" | "scope" | "step" | "key" | "text"> & {
  slot: string;
  at?: number | undefined;
  files?: readonly string[];
};

export class NoteStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /**
   * Stores a pin in place of any with its key, and returns it as stored. `scope` is `PROJECT_SCOPE` or a session's
   * id.
   */
  pin(scope: string, rawKey: string, rawValue: string): Pin {
    const key = redact(checked("key", rawKey, MAX_KEY_LENGTH));
    // The key may be all that shows the value to be a secret.
    const [value = ""] = Object.values(redactJson({ [key]: checked("value", rawValue, MAX_PIN_LENGTH) }));
    this.database
      .transaction(() => {
        this.unpin(scope, key);
        this.database.prepare("INSERT INTO pins (scope, key, value) VALUES (?, ?, ?)").run(scope, key, value);
        this.index({ kind: "pin", scope, slot: key, step: null, key, text: value });
      })
      .immediate();
    return { key, value };
  }

  /** The pins of a scope, oldest first. */
  pins(scope: string): Pin[] {
    return this.database
      .prepare<[string], Pin>("SELECT key, value FROM pins WHERE scope = ? ORDER BY rowid")
      .all(scope);
  }

  unpin(scope: string, key: string): boolean {
    const remove = this.database.prepare("DELETE FROM pins WHERE scope = ? AND key = ?");
    return remove.run(scope, redact(key.trim())).changes > 0;
  }

  dropPins(scope: string): void {
    this.database.prepare("DELETE FROM pins WHERE scope = ?").run(scope);
  }

  /** Indexes an output or a deliverable. A session has one of each id, and one copy of an output: the latest. */
  keep({ kind, sessionId, id = sessionId, at, step, ...raw }: SessionNote): void {
    // Found again as an output, a memory would outlive being forgotten.
    if (kind === "output" && printsMemory(raw.key)) return;
    // Redacted first, because half of a secret is not recognised.
    const key = truncate(redact(raw.key).trim(), MAX_KEY_LENGTH);
    const text = cutMiddle(redact(withoutNotes(raw.text)).trim(), MAX_KEPT_LENGTH[kind]);
    const slot = kind === "output" ? digestOf([key, text]).slice(0, 32) : id === sessionId ? "" : id;
    const note = { kind, scope: sessionId, slot, step: step ?? null, at, key, text };
    this.database.transaction(() => this.index(note)).immediate();
  }

  /** Indexes a memory or an observation, in place of the note of the same kind and id. */
  put({ kind, id, key, text, files }: MemoryNote): void {
    const note = { kind, scope: PROJECT_SCOPE, slot: id, step: null, key: redact(key), text: redact(text) };
    this.database
      .transaction(() => this.index({ ...note, files: files.map((file) => redact(file)) }))
      .immediate();
  }

  /** Removes a note from the index. */
  remove(kind: MemoryNote["kind"] | "deliverable", id: string): boolean {
    const which = kind === "deliverable" ? NOTE_ID : `scope = '${PROJECT_SCOPE}' AND slot`;
    return (
      this.database.prepare(`DELETE FROM notes WHERE kind = ? AND ${which} = ?`).run(kind, id).changes > 0
    );
  }

  /** The notes that match, best first. Any text is a query, and a note needs only one of its words. */
  search(words: string, { sessionId, project, kinds, limit = DEFAULT_LIMIT }: SearchOptions): Hit[] {
    const terms = queryTerms(words);
    if (terms.length === 0) return [];
    if (project) new SessionStore(this.database).noticeDeaths();
    // Where several sessions made the same output, the latest stands for all.
    const hits = this.database
      .prepare<object, Hit>(`
        WITH found AS MATERIALIZED (
          SELECT id, iif(kind = 'output', slot, id) AS likeness, ${SCORE} AS score
          FROM note_terms CROSS JOIN notes ON id = note_terms.rowid
          WHERE note_terms MATCH :query AND (${project ? IN_PROJECT : IN_SESSION})
            AND (:kinds IS NULL OR kind IN (SELECT value FROM json_each(:kinds)))
        ), best AS (
          SELECT max(id) AS id, score FROM found GROUP BY likeness ORDER BY score DESC, 1 DESC LIMIT :limit
        )
        SELECT kind, iif(kind = 'output', scope, ${NOTE_ID}) AS id, scope,
          nullif(scope, '${PROJECT_SCOPE}') AS sessionId, step, key, text, score
        FROM best JOIN notes USING (id) ORDER BY score DESC, notes.id DESC`)
      .all({
        query: terms.map((term) => `"${term}"`).join(" OR "),
        sessionId: sessionId ?? null,
        kinds: kinds ? JSON.stringify(kinds) : null,
        limit,
      });
    return hits.map((hit) =>
      hit.kind === "pin" ? hit : { ...hit, text: snippet(hit.text, terms, SNIPPET_LENGTH) },
    );
  }

  private index({ files = [], at = Date.now(), ...note }: Note): void {
    this.database
      .prepare("DELETE FROM notes WHERE scope = :scope AND kind = :kind AND slot = :slot")
      .run(note);
    const { lastInsertRowid } = this.database
      .prepare(`
        INSERT INTO notes (kind, scope, slot, step, at, key, text, files)
        VALUES (:kind, :scope, :slot, :step, :at, :key, :text, :files)`)
      .run({ ...note, at, files: JSON.stringify(files) });
    this.database
      .prepare("INSERT INTO note_terms (rowid, key, text, files) VALUES (?, ?, ?, ?)")
      .run(
        lastInsertRowid,
        ...[note.key, note.text, files.join(" ")].map((part) => searchTerms(part).join(" ")),
      );
    this.database
      .prepare(`INSERT INTO recall_terms (rowid, key, text, files) ${recallableTerms("?")}`)
      .run(lastInsertRowid);
  }
}

function checked(part: "key" | "value", text: string, most: number): string {
  const trimmed = text.trim();
  if (trimmed === "") throw new TetherError(`the pin's ${part} is empty. Give a key, then a value.`);
  if (trimmed.length <= most) return trimmed;
  throw new TetherError(
    `the pin's ${part} has ${trimmed.length} characters, and at most ${most} fit. Shorten it, or pin a file's path.`,
  );
}
