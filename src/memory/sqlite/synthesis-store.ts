// How far synthesis has got with each session, and what it has spent.
import type { Database } from "../../store/sqlite.ts";

export interface SynthesisProgress {
  /** The last event that needs no more reading. */
  throughSeq: number;
  /** How many chunks have been read since synthesis last caught up. */
  chunks: number;
}

export interface TokenCounts {
  inputTokens: number;
  outputTokens: number;
}

export interface ProviderSpending extends TokenCounts {
  provider: string;
  calls: number;
}

export class SynthesisStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  progressOf(sessionId: string): SynthesisProgress {
    const select = this.database.prepare<[string], SynthesisProgress>(
      "SELECT through_seq AS throughSeq, chunks FROM synthesis_progress WHERE session_id = ?",
    );
    return select.get(sessionId) ?? { throughSeq: 0, chunks: 0 };
  }

  advance(sessionId: string, { throughSeq, chunks }: SynthesisProgress): void {
    this.database
      .prepare("INSERT OR REPLACE INTO synthesis_progress SELECT id, ?, ? FROM sessions WHERE id = ?")
      .run(throughSeq, chunks, sessionId);
  }

  awaitConsolidation(observationId: string): void {
    this.database.prepare("INSERT INTO unconsolidated VALUES (?)").run(observationId);
  }

  /** The ids of a session's observations that await consolidation, oldest first. */
  unconsolidated(sessionId: string): string[] {
    return this.database
      .prepare<[string], string>(`
        SELECT id FROM unconsolidated CROSS JOIN memories ON id = observation_id
        WHERE session_id = ? ORDER BY unconsolidated.rowid`)
      .pluck()
      .all(sessionId);
  }

  markConsolidated(observationId: string): void {
    this.database.prepare("DELETE FROM unconsolidated WHERE observation_id = ?").run(observationId);
  }

  /**
   * Counts a call and returns its id, unless `most` have been made `since`. It is one statement, so workers cannot
   * race.
   */
  countCall(call: { provider: string; at: number; since: number; most: number }): number | undefined {
    return this.database
      .prepare<object, number>(`
        INSERT INTO synthesis_calls (at, provider) SELECT :at, :provider
        WHERE (SELECT count(*) FROM synthesis_calls WHERE at >= :since) < :most RETURNING id`)
      .pluck()
      .get(call);
  }

  recordTokens(callId: number, { inputTokens, outputTokens }: TokenCounts): void {
    this.database
      .prepare("UPDATE synthesis_calls SET input_tokens = ?, output_tokens = ? WHERE id = ?")
      .run(Math.round(inputTokens), Math.round(outputTokens), callId);
  }

  /** The calls and tokens of each provider, the most called first. */
  spentSince(since: number): ProviderSpending[] {
    return this.database
      .prepare<[number], ProviderSpending>(`
        SELECT provider, count(*) AS calls, sum(input_tokens) AS inputTokens, sum(output_tokens) AS outputTokens
        FROM synthesis_calls WHERE at >= ? GROUP BY provider ORDER BY calls DESC, provider`)
      .all(since);
  }
}
