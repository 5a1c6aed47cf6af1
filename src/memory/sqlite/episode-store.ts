// Episodes, and the notes that were shown in each.

import { redact } from "../../core/redaction.ts";
import { truncate } from "../../core/text.ts";
import { STARTING_WITH } from "../../store/id-prefix.ts";
import type { Database } from "../../store/sqlite.ts";
import type { EffectLabel, Episode, EpisodeEnding, Showing, ShownItem } from "../episodes/episode.ts";
import type { Effect } from "../recall/context-items.ts";

const PROMPT_LENGTH = 500;

export class EpisodeStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  open(episode: Pick<Episode, "id" | "sessionId" | "threadId" | "prompt" | "startedAt">): void {
    this.database
      .prepare(`
        INSERT INTO episodes (id, session_id, thread_id, started_at, prompt)
        VALUES (:id, :sessionId, (SELECT id FROM threads WHERE id = :threadId), :startedAt, :prompt)`)
      .run({ ...episode, prompt: truncate(redact(episode.prompt), PROMPT_LENGTH) });
  }

  link(id: string, threadId: string): void {
    this.database.prepare("UPDATE episodes SET thread_id = ? WHERE id = ?").run(threadId, id);
  }

  /** Closes an episode, and labels what was shown in it, except what the user has labelled. */
  close(id: string, ending: EpisodeEnding & { at: number }, label: EffectLabel): void {
    this.database
      .prepare("UPDATE episodes SET ended_at = :at, outcome = :outcome, end_reason = :reason WHERE id = :id")
      .run({ ...ending, id });
    this.database
      .prepare(
        "UPDATE shown SET effect = :effect, basis = :basis WHERE episode_id = :id AND basis IS NOT 'feedback'",
      )
      .run({ ...label, id });
  }

  /** Records the items shown. One that is shown again keeps its label, and has its latest text. */
  show(episodeId: string, items: readonly ShownItem[], at: number): void {
    const insert = this.database.prepare(`
      INSERT INTO shown (episode_id, kind, ref, at, text) VALUES (?, ?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET at = excluded.at, text = excluded.text`);
    for (const { kind, ref, text } of items) insert.run(episodeId, kind, ref, at, redact(text));
  }

  giveFeedback(showings: readonly Showing[], effect: Effect): void {
    const update = this.database.prepare(
      "UPDATE shown SET effect = ?, basis = 'feedback' WHERE episode_id = ? AND kind = ? AND ref = ?",
    );
    for (const { episodeId, kind, ref } of showings) update.run(effect, episodeId, kind, ref);
  }

  /**
   * Removes the stored copies of an item that was shown. A run keeps the notes that it was sent in order to be
   * resumed, and goes on without them.
   */
  forgetShown(kind: ShownItem["kind"], ref: string): void {
    this.database
      .prepare(`
        DELETE FROM messages WHERE kind = 'notes' AND session_id IN (
          SELECT session_id FROM shown JOIN episodes ON id = episode_id WHERE shown.kind = ? AND ref = ?)`)
      .run(kind, ref);
    this.database.prepare("DELETE FROM shown WHERE kind = ? AND ref = ?").run(kind, ref);
  }

  /** A session's episodes, oldest first. A pipeline's are those of its stages. */
  ofSession(sessionId: string): Episode[] {
    return this.select(
      "WHERE session_id IN (SELECT id FROM sessions WHERE id = ? OR root_id = ?) ORDER BY rowid",
      sessionId,
      sessionId,
    );
  }

  ofThread(threadId: string): Episode[] {
    return this.select("WHERE thread_id = ? ORDER BY rowid", threadId);
  }

  /** The episodes with these ids, oldest first. */
  get(ids: string[]): Episode[] {
    return this.select("WHERE id IN (SELECT value FROM json_each(?)) ORDER BY rowid", JSON.stringify(ids));
  }

  startingWith(idPrefix: string): Episode[] {
    return this.select(STARTING_WITH, idPrefix, idPrefix);
  }

  /** The latest episodes, newest first. */
  list(limit: number): Episode[] {
    return this.select("ORDER BY rowid DESC LIMIT ?", limit);
  }

  shownIn(sessionId: string): Showing[] {
    return this.ofSession(sessionId).flatMap(({ id }) => this.shownDuring(id));
  }

  shownDuring(episodeId: string): Showing[] {
    return this.selectShown("episode_id = ?", episodeId);
  }

  /** How many of the notes that were shown in it have since been forgotten. */
  forgottenDuring(episodeId: string): number {
    const count = this.database.prepare<[string], number>(
      "SELECT forgotten_notes FROM episodes WHERE id = ?",
    );
    return count.pluck().get(episodeId) ?? 0;
  }

  /** Each time that the item was shown, the oldest first. */
  effectsOf(kind: ShownItem["kind"], ref: string): Showing[] {
    return this.selectShown("kind = ? AND ref = ?", kind, ref);
  }

  /** Each showing of any item that has an id of its own which starts so. */
  effectsStartingWith(idPrefix: string): Showing[] {
    return this.selectShown("kind IN ('thread', 'memory', 'observation') AND instr(ref, ?) = 1", idPrefix);
  }

  private select(clauses: string, ...parameters: unknown[]): Episode[] {
    return this.database
      .prepare<unknown[], Episode>(`
        SELECT id, session_id AS sessionId, thread_id AS threadId, prompt, started_at AS startedAt,
          ended_at AS endedAt, outcome, end_reason AS reason
        FROM episodes ${clauses}`)
      .all(...parameters);
  }

  private selectShown(where: string, ...parameters: unknown[]): Showing[] {
    return this.database
      .prepare<unknown[], Showing>(
        `SELECT episode_id AS episodeId, kind, ref, text, at, effect, basis FROM shown WHERE ${where} ORDER BY rowid`,
      )
      .all(...parameters);
  }
}
