// Taking sessions out of the database, and what was deleted out of its files.
import { codeOf } from "../../core/errors.ts";
import { FORGOTTEN } from "../../intents/log/blanking.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Memory } from "../synthesis/memory.ts";

const AMONG = "IN (SELECT value FROM json_each(:ids))";
const IS_CITED = "EXISTS (SELECT 1 FROM memory_traces WHERE event_id = events.id)";

type Derived = Pick<Memory, "id" | "layer"> & { isTheirsAlone: number };

export class RemovalStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /**
   * Runs `work` in one transaction. A dry run does all the same and then undoes it, so that it foretells a real one
   * exactly.
   */
  atomically<T>({ dryRun }: { dryRun: boolean }, work: () => T): T {
    this.database.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      if (!dryRun) this.database.exec("COMMIT");
      return result;
    } finally {
      if (this.database.inTransaction) this.database.exec("ROLLBACK");
    }
  }

  /**
   * The memories that belong to these sessions, or cite their traces. `isTheirsAlone` is set if one cites no other
   * session.
   */
  derivedFrom(sessionIds: string[]): Derived[] {
    const traces =
      "SELECT 1 FROM memory_traces JOIN events ON events.id = event_id WHERE memory_id = memories.id";
    return this.database
      .prepare<object, Derived>(`
        SELECT id, layer, NOT EXISTS (${traces} AND events.session_id NOT ${AMONG}) AS isTheirsAlone FROM memories
        WHERE session_id ${AMONG} OR EXISTS (${traces} AND events.session_id ${AMONG})
        ORDER BY layer DESC`)
      .all({ ids: JSON.stringify(sessionIds) });
  }

  /** Finished sessions that nothing waits on, with their stages. A pipeline goes whole or not at all. */
  idleSessions(before: number): string[] {
    return this.database
      .prepare<{ before: number }, string>(`
        SELECT id FROM sessions WHERE coalesce(root_id, id) NOT IN (
          SELECT coalesce(root_id, id) FROM sessions
          WHERE state NOT IN ('COMPLETED', 'FAILED') OR updated_at >= :before
            OR id IN (SELECT session_id FROM jobs WHERE state IN ('queued', 'running', 'failed'))
            OR id IN (SELECT session_id FROM episodes JOIN threads ON threads.id = thread_id
              WHERE threads.state = 'active'))`)
      .pluck()
      .all({ before });
  }

  /** Removes sessions with all that they left. Stages must come with their pipelines. */
  removeSessions(ids: string[]): void {
    this.removeNotes(ids);
    this.blankCommandsInSnapshots(ids);
    this.run(`DELETE FROM sessions WHERE id ${AMONG}`, ids);
  }

  /** As `removeSessions`, but a trace that is cited stays, and so does the row that says whose it was. */
  pruneSessions(ids: string[]): { sessions: string[]; traces: number; jobs: number } {
    const hadSteps = this.pluck(`SELECT DISTINCT session_id FROM turns WHERE session_id ${AMONG}`, ids);
    const hadNotes = this.removeNotes(ids);
    const traces = this.run(`DELETE FROM events WHERE session_id ${AMONG} AND NOT ${IS_CITED}`, ids);
    const jobs = this.pluck(`DELETE FROM jobs WHERE session_id ${AMONG} RETURNING state`, ids);
    for (const table of ["turns", "messages", "evidence", "proposals", "episodes"])
      this.run(`DELETE FROM ${table} WHERE session_id ${AMONG}`, ids);
    // Without its steps it would skew its model's statistics.
    this.run(`UPDATE sessions SET model = NULL WHERE id ${AMONG}`, ids);
    const removed = this.pluck(
      `DELETE FROM sessions WHERE id ${AMONG} AND coalesce(root_id, id) NOT IN (
        SELECT coalesce(root_id, id) FROM sessions WHERE id IN (SELECT session_id FROM events))
      RETURNING id`,
      ids,
    );
    const sessions = [...new Set([...hadSteps, ...hadNotes, ...removed])];
    return { sessions, traces, jobs: jobs.filter((state) => state !== "expected").length };
  }

  /**
   * Rewrites the indexes, the free space and the write-ahead log, in all of which deleted text lingers. False if
   * another process kept it from finishing.
   */
  erase(): boolean {
    try {
      for (const index of ["note_terms", "recall_terms"])
        this.database.exec(`INSERT INTO ${index} (${index}) VALUES ('optimize')`);
      this.database.exec("VACUUM");
      return this.database.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) === 0;
    } catch (error) {
      if (/^SQLITE_(BUSY|FULL)/.test(codeOf(error) ?? "")) return false;
      throw error;
    }
  }

  /** A snapshot may hold others' work, so it stays, without the command that it was taken before. */
  private blankCommandsInSnapshots(ids: string[]): void {
    const theirs = `SELECT id FROM snapshots
      WHERE record ->> '$.caller.session' ${AMONG} AND record ->> '$.command' IS NOT NULL`;
    this.run(
      `UPDATE snapshots SET record = json_set(record, '$.command', '${FORGOTTEN}') WHERE id IN (${theirs})`,
      ids,
    );
    this.run(
      `UPDATE untold_losses SET record = json_set(record, '$.commands', json_array('${FORGOTTEN}'))
       WHERE snapshot IN (${theirs})`,
      ids,
    );
  }

  /** Removes these sessions' notes, and returns the sessions that had any. */
  private removeNotes(ids: string[]): string[] {
    const summaries = this.pluck(`SELECT slot FROM notes WHERE kind = 'deliverable' AND scope ${AMONG}`, ids);
    this.run(`DELETE FROM shown WHERE kind = 'summary' AND ref ${AMONG}`, [...ids, ...summaries]);
    this.run(`DELETE FROM pins WHERE scope ${AMONG}`, ids);
    return this.pluck(`DELETE FROM notes WHERE scope ${AMONG} RETURNING scope`, ids);
  }

  private run(sql: string, ids: string[]): number {
    return this.database.prepare(sql).run({ ids: JSON.stringify(ids) }).changes;
  }

  private pluck(sql: string, ids: string[]): string[] {
    return this.database
      .prepare<object, string>(sql)
      .pluck()
      .all({ ids: JSON.stringify(ids) });
  }
}
