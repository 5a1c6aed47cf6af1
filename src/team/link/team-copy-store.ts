import type { Intent } from "../../intents/intent.ts";
import type { NumberedLogEntry } from "../../intents/log/entry.ts";
import type { Database } from "../../store/sqlite.ts";

const LAST_LOGGED = "(SELECT state FROM team_log WHERE intent = id ORDER BY seq DESC LIMIT 1)";

/** What threads and stats need to know of this clone's intents on a team master. No verdict rests on it. */
export class TeamCopyStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  note(ledger: string, { id, session, state, changedFiles }: Intent): void {
    this.database
      .prepare(`
        INSERT INTO team_intents VALUES (:id, :ledger, :session, :state, :changed, :at)
        ON CONFLICT (id) DO UPDATE SET (state, changed, at) = (:state, :changed, :at)
        WHERE (state, changed) <> (:state, :changed)`)
      .run({ id, ledger, session, state, changed: Number(changedFiles.length > 0), at: Date.now() });
  }

  isHeldInLog(id: string): boolean {
    return (
      this.database.prepare(`SELECT ${LAST_LOGGED} FROM team_intents WHERE id = ?`).pluck().get(id) === "held"
    );
  }

  /** The ids of those whose end has not been copied. */
  unfinished(ledger: string): string[] {
    return this.database
      .prepare<[string], string>(`
        SELECT id FROM team_intents
        WHERE ledger = ? AND (state IN ('active', 'held', 'unmerged') OR ${LAST_LOGGED} = 'held')`)
      .pluck()
      .all(ledger);
  }

  noteLog(entries: NumberedLogEntry[]): void {
    const insert = this.database.prepare("INSERT OR REPLACE INTO team_log VALUES (?, ?, ?, ?, ?)");
    this.database.transaction(() => {
      for (const { intent, seq, at, event, state } of entries) insert.run(intent, seq, at, event, state);
    })();
  }
}
