// The rules that `tether retro` last showed for each session, which are those that it may apply.
import type { Database } from "../../store/sqlite.ts";

export interface Proposal {
  /** How many steps and messages the session had. With more, the proposal is out of date. */
  progress: number;
  model: string;
  rules: string[];
}

export class ProposalStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  keep(sessionId: string, { progress, model, rules }: Proposal): void {
    this.database
      .prepare("INSERT OR REPLACE INTO proposals (session_id, progress, model, rules) VALUES (?, ?, ?, ?)")
      .run(sessionId, progress, model, JSON.stringify(rules));
  }

  find(sessionId: string, progress: number): Proposal | undefined {
    const row = this.database
      .prepare<[string, number], { model: string; rules: string }>(
        "SELECT model, rules FROM proposals WHERE session_id = ? AND progress = ?",
      )
      .get(sessionId, progress);
    return row && { progress, model: row.model, rules: JSON.parse(row.rules) };
  }
}
