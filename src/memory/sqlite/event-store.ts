// Captured events. Secrets and remembered text are removed here, so that no caller can forget to.
import { createHash } from "node:crypto";
import { unique } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import type { CapturedEvent, EventBody, StoredEvent } from "../episodes/event.ts";
import { storable, withoutShownText } from "../episodes/storable.ts";

const MOST_SHOWN = 100;
const RECENT_PROMPTS = 2000;

type RequestBody = Extract<EventBody, { type: "prompt" | "plan" }>;
type ToolBody = Extract<EventBody, { type: "tool" }>;

export class EventStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /**
   * Stores an event. False for a replay, and for words that hold nothing new. `ownId` must be unique in its session
   * and type.
   */
  add({ sessionId, ownId, at: time, body: whole }: CapturedEvent): boolean {
    const at = Math.floor(time);
    const redacted = storable(whole);
    const identity = JSON.stringify([sessionId, redacted.type, ownId || [at, redacted]]);
    const id = createHash("sha256").update(identity).digest("hex").slice(0, 32);
    return this.database
      .transaction(() => {
        const body = withoutShownText(redacted, this.shownBefore(sessionId, at));
        if (!body) return false;
        const { changes } = this.database
          .prepare(`
            INSERT INTO events (id, session_id, episode_id, type, at, body)
            VALUES (:id, :sessionId, (
              SELECT id FROM episodes WHERE session_id = :sessionId AND started_at <= :at
              ORDER BY started_at DESC, rowid DESC LIMIT 1
            ), :type, :at, :body)
            ON CONFLICT (id) DO NOTHING`)
          .run({ id, sessionId, at, type: body.type, body: JSON.stringify(body) });
        if (changes > 0) this.fillViews([id, sessionId, at], body);
        return changes > 0;
      })
      .immediate();
  }

  /** Stores an exported event, under the id by which it is cited. */
  restore({ id, sessionId, at, body: whole }: Omit<StoredEvent, "seq" | "episodeId">): void {
    const body = storable(whole);
    this.database
      .prepare("INSERT INTO events (id, session_id, type, at, body) VALUES (?, ?, ?, ?, ?)")
      .run(id, sessionId, body.type, at, JSON.stringify(body));
    this.fillViews([id, sessionId, at], body);
  }

  /** Adds to the files that a stored call has modified, as what a command wrote may be found only later. */
  addFoundFiles(
    { sessionId, at: time, body }: { sessionId: string; at: number; body: ToolBody },
    files: string[],
  ): void {
    const at = Math.floor(time);
    const { cmd, modified } = storable({
      ...body,
      modified: unique([...body.modified, ...files]),
    }) as ToolBody;
    const id = this.database
      .prepare(`
      UPDATE events SET body = json_set(body, '$.modified', json(:modified))
      WHERE seq = (
        SELECT seq FROM events WHERE session_id = :sessionId AND at = :at AND body ->> 'cmd' = :cmd
        ORDER BY seq DESC LIMIT 1
      ) RETURNING id`)
      .pluck()
      .get({ sessionId, at, cmd, modified: JSON.stringify(modified) });
    if (!id) return;
    this.database.prepare("DELETE FROM file_accesses WHERE event_id = ? AND access = 'modified'").run(id);
    const insert = this.database.prepare("INSERT INTO file_accesses VALUES (?, ?, ?, ?, 'modified')");
    for (const path of modified) insert.run(id, sessionId, at, path);
  }

  of(sessionId: string, { afterSeq = 0 } = {}): StoredEvent[] {
    return this.select("session_id = ? AND seq > ?", sessionId, afterSeq);
  }

  /** The events with these ids that still exist. */
  get(ids: string[]): StoredEvent[] {
    return this.select("id IN (SELECT value FROM json_each(?))", JSON.stringify(ids));
  }

  ofEpisode(episodeId: string): StoredEvent[] {
    return this.select("episode_id = ?", episodeId);
  }

  /** The prompts and plans of these episodes. */
  requestsIn(episodeIds: string[]): RequestBody[] {
    const where = "episode_id IN (SELECT value FROM json_each(?)) AND type IN ('prompt', 'plan')";
    return this.select(where, JSON.stringify(episodeIds)).map(({ body }) => body as RequestBody);
  }

  /** The prompt, the plans' summaries and the replies of the turn that an event is in. */
  wordsOfTurn({ sessionId, at }: Pick<StoredEvent, "sessionId" | "at">): string[] {
    const prompts = "FROM events WHERE session_id = :sessionId AND type = 'prompt'";
    const turn = this.select(
      `session_id = :sessionId AND type IN ('prompt', 'plan', 'reply')
        AND at >= (SELECT coalesce(max(at), 0) ${prompts} AND at <= :at)
        AND at < (SELECT coalesce(min(at), 1e15) ${prompts} AND at > :at)`,
      { sessionId, at },
    );
    return turn.flatMap(({ body }) =>
      body.type === "plan" ? body.plan.summary : "text" in body ? body.text : [],
    );
  }

  /** The ids of the episodes in which an agent's conversation was given a prompt, as far as recent prompts show. */
  episodesOfConversation(conversation: string): string[] {
    return this.database
      .prepare<[string], string>(`
        SELECT DISTINCT episode_id FROM (SELECT event_id FROM prompts ORDER BY rowid DESC LIMIT ${RECENT_PROMPTS})
        CROSS JOIN events ON id = event_id WHERE body ->> 'conversation' = ? AND episode_id IS NOT NULL`)
      .pluck()
      .all(conversation);
  }

  /** The notes shown before this time. A prompt cannot be repeating those that were sent with it, or later. */
  private shownBefore(sessionId: string, at: number): string[] {
    return this.database
      .prepare<[string, number], string>(`
        SELECT shown.text FROM episodes JOIN shown ON shown.episode_id = episodes.id
        WHERE session_id = ? AND shown.at < ? ORDER BY shown.at DESC LIMIT ${MOST_SHOWN}`)
      .pluck()
      .all(sessionId, at);
  }

  private fillViews(key: [id: string, sessionId: string, at: number], body: EventBody): void {
    const insert = (table: string, ...values: (string | number)[]): void => {
      const places = ", ?".repeat(values.length);
      this.database.prepare(`INSERT INTO ${table} VALUES (?, ?, ?${places})`).run(...key, ...values);
    };
    if (body.type === "prompt") insert("prompts", body.text);
    if (body.type !== "tool") return;
    insert("tool_calls", body.cmd.split(/\s/, 1)[0] ?? "", body.cmd, Number(body.failed));
    if (body.shell !== undefined) insert("shell_commands", body.shell, Number(body.failed));
    for (const access of ["read", "modified"] as const) {
      for (const path of body[access]) insert("file_accesses", path, access);
    }
  }

  private select(where: string, ...parameters: unknown[]): StoredEvent[] {
    return this.database
      .prepare<unknown[], Omit<StoredEvent, "body"> & { body: string }>(`
        SELECT id, seq, session_id AS sessionId, episode_id AS episodeId, at, body
        FROM events WHERE ${where} ORDER BY seq`)
      .all(...parameters)
      .map((row) => ({ ...row, body: JSON.parse(row.body) }));
  }
}
