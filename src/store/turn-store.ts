// What happened in a session: its steps, what it was told between them, and its gates' results.
// Secrets are removed here, so that no caller can forget to.

import { redact, redactJson } from "../core/redaction.ts";
import type { Evidence, RecordedStep, SessionMessage } from "./record.ts";
import type { Database } from "./sqlite.ts";

export interface SessionTotals {
  steps: number;
  inputTokens: number;
  outputTokens: number;
}

export class TurnStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** Notes that a step has begun. `ifInterrupted` becomes its record unless `add` gives another. */
  begin(sessionId: string, ifInterrupted: RecordedStep): void {
    this.setDoing(sessionId, redactJson(ifInterrupted));
  }

  /** Stores a step, in place of any with the same number. */
  add(sessionId: string, turn: RecordedStep): void {
    const redacted = redactJson(turn);
    this.database
      .transaction(() => {
        this.database
          .prepare(`
            INSERT OR REPLACE INTO turns (session_id, step, reply, event_type, tool_cmd, tool_stdin, output, text,
              thinking, input_tokens, output_tokens, replay, at, duration_ms)
            VALUES (:sessionId, :step, :reply, :eventType, :toolCmd, :toolStdin, :output, :text,
              :thinking, :inputTokens, :outputTokens, :replay, :at, :durationMs)`)
          .run({ ...redacted, sessionId, replay: JSON.stringify(redacted.replay ?? null) });
        this.setDoing(sessionId, null);
      })
      .immediate();
  }

  of(sessionId: string, afterStep = 0): RecordedStep[] {
    return this.database
      .prepare<[string, number], RecordedStep & { replay: string }>(`
        SELECT step, reply, event_type AS eventType, tool_cmd AS toolCmd, tool_stdin AS toolStdin, output, text,
          thinking, input_tokens AS inputTokens, output_tokens AS outputTokens, replay, at,
          duration_ms AS durationMs
        FROM turns WHERE session_id = ? AND step > ? ORDER BY step`)
      .all(sessionId, afterStep)
      .map((row) => ({ ...row, replay: JSON.parse(row.replay) }));
  }

  /** A session's totals of steps and tokens. A pipeline's are those of its stages, and subagents' tokens count too. */
  totalsOf(sessionId: string): SessionTotals {
    return this.database
      .prepare<{ sessionId: string }, SessionTotals>(`
        WITH RECURSIVE spenders (id, is_own) AS (
          SELECT id, 1 FROM sessions WHERE id = :sessionId OR root_id = :sessionId
          UNION ALL SELECT session_id, 0 FROM spenders CROSS JOIN subagents ON parent_id = id)
        SELECT total(is_own) AS steps, total(input_tokens) AS inputTokens, total(output_tokens) AS outputTokens
        FROM spenders CROSS JOIN turns ON session_id = id`)
      .get({ sessionId }) as SessionTotals;
  }

  /** Stores a message for the session's model. With no `afterStep` it waits for `deliver`. */
  tell(sessionId: string, kind: SessionMessage["kind"], text: string, afterStep: number | null = null): void {
    this.database
      .prepare("INSERT INTO messages (session_id, kind, text, after_step, at) VALUES (?, ?, ?, ?, ?)")
      .run(sessionId, kind, redact(text), afterStep, Date.now());
  }

  messagesOf(sessionId: string): SessionMessage[] {
    return this.selectMessages("session_id = ?", sessionId);
  }

  undelivered(sessionId: string): SessionMessage[] {
    return this.selectMessages("session_id = ? AND after_step IS NULL", sessionId);
  }

  /** Returns the messages that were waiting. They now stand after a step of this session, or of its stage. */
  deliver(sessionId: string, { to, afterStep }: { to: string; afterStep: number }): SessionMessage[] {
    if (this.undelivered(sessionId).length === 0) return [];
    return this.database
      .transaction(() => {
        const waiting = this.undelivered(sessionId);
        this.database
          .prepare(
            "UPDATE messages SET session_id = ?, after_step = ? WHERE session_id = ? AND after_step IS NULL",
          )
          .run(to, afterStep, sessionId);
        return waiting.map((message) => ({ ...message, afterStep }));
      })
      .immediate();
  }

  addEvidence(sessionId: string, evidence: Evidence): void {
    this.database
      .prepare(`
        INSERT INTO evidence (session_id, step, command, outcome, exit_code, output, tree, at, duration_ms)
        VALUES (:sessionId, :step, :command, :outcome, :exitCode, :output, :tree, :at, :durationMs)`)
      .run({ ...redactJson(evidence), sessionId });
  }

  evidenceOf(sessionId: string): Evidence[] {
    return this.database
      .prepare<[string], Evidence>(`
        SELECT step, command, outcome, exit_code AS exitCode, output, tree, at, duration_ms AS durationMs
        FROM evidence WHERE session_id = ? ORDER BY id`)
      .all(sessionId);
  }

  /** By session, for those in which a gate has failed: whether the last to run did. A pipeline's are its stages'. */
  failedGates(): Map<string, "failing" | "mended"> {
    const rows = this.database
      .prepare<[], [string, "failing" | "mended"]>(`
        SELECT owner, iif(latest = (
          SELECT max(id) FROM evidence
          WHERE session_id IN (SELECT id FROM sessions WHERE id = owner OR root_id = owner)), 'failing', 'mended')
        FROM (
          SELECT coalesce(root_id, session_id) AS owner, max(evidence.id) AS latest
          FROM evidence JOIN sessions ON sessions.id = session_id WHERE outcome != 'passed' GROUP BY owner)`)
      .raw()
      .all();
    return new Map(rows);
  }

  private selectMessages(where: string, sessionId: string): SessionMessage[] {
    return this.database
      .prepare<[string], SessionMessage>(
        `SELECT kind, text, after_step AS afterStep, at FROM messages WHERE ${where} ORDER BY id`,
      )
      .all(sessionId);
  }

  private setDoing(sessionId: string, turn: RecordedStep | null): void {
    this.database
      .prepare("UPDATE sessions SET doing = ?, updated_at = ? WHERE id = ?")
      .run(JSON.stringify(turn), Date.now(), sessionId);
  }
}
