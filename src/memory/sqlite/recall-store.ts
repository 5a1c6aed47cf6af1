// What is read in order to choose the notes that go with a prompt. Nothing here writes.

import { RECALLABLE } from "../../store/format-4/notes.ts";
import { cloneOf, isRunning } from "../../store/presence.ts";
import type { Database } from "../../store/sqlite.ts";
import type { ContextItem, Effect } from "../recall/context-items.ts";
import type { Undoing } from "../threads/rounds.ts";
import { undoingAsSeenFrom } from "../threads/thread-workspace.ts";
import { EventStore } from "./event-store.ts";
import { MemoryStore } from "./memory-store.ts";
import { NOTE_ID, PROJECT_SCOPE } from "./note-store.ts";
import { ThreadStore } from "./thread-store.ts";

/** The query for a summary's files, which are the last that its session changed between the one before and the next. */
const MODIFIED = `
  SELECT json_group_array(path) FROM (
    SELECT DISTINCT path FROM events CROSS JOIN file_accesses ON event_id = events.id
    WHERE events.session_id = scope AND access = 'modified' AND NOT EXISTS (
      SELECT 1 FROM notes AS other WHERE other.scope = notes.scope AND other.kind = 'deliverable'
        AND (other.at < notes.at AND events.at <= other.at OR other.at > notes.at AND events.at > notes.at))
    ORDER BY seq DESC LIMIT 8)`;

const SELECT = `
  SELECT notes.id, iif(notes.kind = 'deliverable', 'summary', notes.kind) AS kind,
    ${NOTE_ID} AS ref, notes.key, notes.text,
    iif(notes.kind = 'deliverable', (${MODIFIED}), notes.files) AS files,
    note_terms.key AS keyTerms, note_terms.text AS textTerms, note_terms.files AS fileTerms,
    commit_id AS "commit", sessions.id AS sessionId, root_id AS rootId
  FROM chosen CROSS JOIN notes USING (id) CROSS JOIN note_terms ON note_terms.rowid = notes.id
    LEFT JOIN memories ON notes.kind IN ('memory', 'observation') AND memories.id = slot
    LEFT JOIN sessions ON sessions.id = coalesce(memories.session_id, scope)
  ORDER BY notes.id DESC`;

export interface Recallable {
  /** The note's row in the index, until the note is next written. */
  id: number;
  kind: Exclude<ContextItem["kind"], "thread">;
  ref: string;
  key: string;
  text: string;
  files: string[];
  /** The terms of its key, text and files as they were indexed, with spaces between. */
  keyTerms: string;
  textTerms: string;
  fileTerms: string;
  commit: string | null;
  /** The session that it came from, and that session's pipeline. */
  sessionId: string | null;
  rootId: string | null;
}

export interface EffectCount {
  effect: Effect;
  byUser: 0 | 1;
  times: number;
}

export class RecallStore {
  private readonly database: Database;
  private readonly undoings = new Map<string, Undoing[]>();

  constructor(database: Database) {
    this.database = database;
  }

  size(): number {
    return this.database.prepare(`SELECT count(*) FROM notes WHERE ${RECALLABLE}`).pluck().get() as number;
  }

  /** The mean length of the latest notes, in characters. No one note counts for more than 2,000. */
  usualLength(): number {
    const mean = `SELECT coalesce(avg(size), 0) FROM (
      SELECT min(2000, length(key) + length(text)) AS size FROM notes WHERE ${RECALLABLE} ORDER BY id DESC LIMIT 100)`;
    return this.database.prepare(mean).pluck().get() as number;
  }

  /** How many notes have each term. */
  frequencies(terms: readonly string[]): Map<string, number> {
    const count = this.database.prepare<[string], number>("SELECT doc FROM recall_vocabulary WHERE term = ?");
    return new Map(terms.map((term) => [term, count.pluck().get(term) ?? 0]));
  }

  /** The best of the notes that have any of these terms, the latest first. */
  matching(terms: readonly string[], limit: number): Recallable[] {
    if (terms.length === 0) return [];
    const best = `SELECT rowid AS id FROM recall_terms WHERE recall_terms MATCH ?
      ORDER BY bm25(recall_terms, 2, 1, 1), rowid DESC LIMIT ?`;
    return this.select(best, terms.map((term) => `"${term}"`).join(" OR "), limit);
  }

  /** The project's pins, the latest first. */
  pins(limit: number): Recallable[] {
    const pins = `SELECT id FROM notes WHERE scope = '${PROJECT_SCOPE}' AND kind = 'pin' ORDER BY +id DESC LIMIT ?`;
    return this.select(pins, limit);
  }

  /** The project's pins that may be retro's rules, the latest first. */
  rules(limit: number): Recallable[] {
    const rules = `SELECT id FROM notes WHERE scope = '${PROJECT_SCOPE}' AND kind = 'pin' AND slot GLOB 'rule-*'
      ORDER BY +id DESC LIMIT ?`;
    return this.select(rules, limit);
  }

  /** For each note, in order, how often it has helped or hurt. */
  effects(notes: readonly Pick<Recallable, "kind" | "ref">[]): EffectCount[][] {
    const count = this.database.prepare<[string, string], EffectCount>(`
      SELECT effect, basis IS 'feedback' AS byUser, count(*) AS times FROM shown
      WHERE kind = ? AND ref = ? AND effect IN ('helped', 'hurt') GROUP BY 1, 2`);
    return notes.map(({ kind, ref }) => count.all(kind, ref));
  }

  /** The ids of the memories that an observation went into. */
  memoriesOf(observationId: string): string[] {
    return this.database
      .prepare<[string], string>("SELECT memory_id FROM memory_observations WHERE observation_id = ?")
      .pluck()
      .all(observationId);
  }

  isLive(sessionId: string): boolean {
    const owner = this.database
      .prepare<[string], { pid: number; started: string }>(`
        SELECT owner_pid AS pid, owner_started AS started FROM sessions
        WHERE id = ? AND state IN ('PENDING', 'RUNNING', 'WAITING_INPUT')`)
      .get(sessionId);
    return owner !== undefined && isRunning(cloneOf(this.database), owner);
  }

  /** Whether the last work that the session did is in a thread that the user has dropped. */
  isDropped(sessionId: string): boolean {
    const state = this.database.prepare(`
      SELECT state FROM episodes JOIN threads ON threads.id = thread_id
      WHERE session_id = ? ORDER BY started_at DESC LIMIT 1`);
    return state.pluck().get(sessionId) === "dropped";
  }

  /** Whether a session said this of work that has since been undone. */
  isUndone(sessionId: string, reply: string): boolean {
    return this.undoingsOf(sessionId).some(({ isOutdated }) => isOutdated(reply));
  }

  /** Whether a memory or an observation cites a turn whose work has been undone. One in the user's own words stands. */
  citesUndoneWork(id: string): boolean {
    const { corrected, traces = [] } = new MemoryStore(this.database).find(id) ?? {};
    if (corrected) return false;
    const events = new EventStore(this.database);
    return events
      .get(traces)
      .some(
        (event) =>
          this.undoingsOf(event.sessionId).length > 0 &&
          events.wordsOfTurn(event).some((text) => this.isUndone(event.sessionId, text)),
      );
  }

  /** Whether a session is a replay, or a stage of one. */
  isReplay(sessionId: string): boolean {
    const replayed = this.database.prepare(`
      SELECT spec ->> 'replayOf' FROM sessions WHERE id = (SELECT coalesce(root_id, id) FROM sessions WHERE id = ?)`);
    return Boolean(replayed.pluck().get(sessionId));
  }

  /** The undoings in a session's threads. Their files are read once for all the notes of a prompt. */
  private undoingsOf(sessionId: string): Undoing[] {
    const undoings =
      this.undoings.get(sessionId) ??
      new ThreadStore(this.database)
        .ofSession(sessionId)
        .map((thread) => undoingAsSeenFrom(undefined, thread))
        .filter(({ isAny }) => isAny);
    this.undoings.set(sessionId, undoings);
    return undoings;
  }

  private select(chosen: string, ...parameters: unknown[]): Recallable[] {
    return this.database
      .prepare<unknown[], Omit<Recallable, "files"> & { files: string }>(
        `WITH chosen AS MATERIALIZED (${chosen}) ${SELECT}`,
      )
      .all(...parameters)
      .map((row) => ({ ...row, files: JSON.parse(row.files) }));
  }
}
