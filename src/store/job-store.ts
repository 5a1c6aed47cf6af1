// One job of synthesis for each session. Workers take them through `JobLeases`.
import { v4 as uuid } from "uuid";
import { TetherError } from "../core/errors.ts";
import { shortId } from "../core/text.ts";
import type { SynthesisMode } from "../system/settings/settings.ts";
import type { Database } from "./sqlite.ts";

export interface Job {
  id: string;
  sessionId: string;
  goal: string;
  state: "queued" | "running" | "done" | "failed" | "skipped";
  mode: SynthesisMode;
  attempts: number;
  dueAt: number;
  /** Why it waits, has failed or was skipped. */
  reason: string | null;
  updatedAt: number;
}

export class JobStore {
  private readonly database: Database;
  private readonly now: () => number;

  constructor(database: Database, now: () => number = Date.now) {
    this.database = database;
    this.now = now;
  }

  /** Reserves a job as a session starts or resumes. Resuming with `off` also calls off what its last end queued. */
  expect(sessionId: string, mode: SynthesisMode): void {
    this.database
      .prepare(`
        INSERT INTO jobs (id, session_id, state, mode, updated_at)
        SELECT :id, id, 'expected', :mode, :now FROM sessions WHERE id = :sessionId AND kind != 'pipeline'
        ON CONFLICT (session_id) DO UPDATE SET mode = :mode,
          state = iif(:mode = 'off' AND state IN ('queued', 'running'), 'skipped', state)`)
      .run({ id: uuid(), sessionId, mode, now: this.now() });
  }

  /**
   * Queues a session's job at its end, if the agent has done or said something since it last ended. If the session
   * was killed, a prompt is enough, as its work may not have been written yet. A job that is running goes on, and is
   * queued again when it is done.
   */
  queueFor(sessionId: string): void {
    this.database
      .prepare(`
        UPDATE jobs SET through_seq = last.seq, attempts = 0, reason = NULL, updated_at = :now,
          due_at = iif(state = 'running', due_at, :now),
          state = CASE WHEN mode = 'off' THEN 'skipped' WHEN state = 'running' THEN state ELSE 'queued' END
        FROM (
          SELECT max(seq) AS seq FROM events WHERE session_id = :sessionId
            AND (type != 'prompt' OR (SELECT failure FROM sessions WHERE id = :sessionId) = 'killed')
        ) AS last
        WHERE session_id = :sessionId AND last.seq > through_seq`)
      .run({ sessionId, now: this.now() });
  }

  /** Queues a job afresh, to run at once. False if it is running or done. */
  retry(id: string, mode: Exclude<SynthesisMode, "off">): boolean {
    const { changes } = this.database
      .prepare(`
        UPDATE jobs SET state = 'queued', mode = :mode, attempts = 0, due_at = :now, reason = NULL, updated_at = :now
        WHERE id = :id AND state IN ('queued', 'failed', 'skipped')`)
      .run({ id, mode, now: this.now() });
    return changes > 0;
  }

  /** The jobs in these states, or all of them, newest first. */
  list(states?: Job["state"][]): Job[] {
    if (!states) return this.select("true");
    return this.select("jobs.state IN (SELECT value FROM json_each(?))", JSON.stringify(states));
  }

  /** The job whose id, or whose session's id, starts so. */
  get(idPrefix: string): Job {
    const prefix = idPrefix.trim().toLowerCase();
    const [job, ...others] = prefix
      ? this.select("instr(jobs.id, ?) = 1 OR instr(session_id, ?) = 1", prefix, prefix)
      : [];
    if (!job)
      throw new TetherError(`there is no job "${idPrefix}" here. Run \`tether jobs --all\` to see them.`);
    if (others.length === 0) return job;
    const ids = [job, ...others.slice(0, 4)].map(({ id }) => shortId(id)).join(", ");
    throw new TetherError(`several jobs match "${prefix}": ${ids}. Give more of the id.`);
  }

  private select(where: string, ...parameters: unknown[]): Job[] {
    return this.database
      .prepare<unknown[], Job>(`
        SELECT jobs.id, session_id AS sessionId, goal, jobs.state, mode, attempts, due_at AS dueAt, reason,
          jobs.updated_at AS updatedAt
        FROM jobs JOIN sessions ON sessions.id = session_id
        WHERE jobs.state != 'expected' AND (${where}) ORDER BY jobs.rowid DESC`)
      .all(...parameters);
  }
}
