import type { WaitingReport } from "../../intents/moves/ledger.ts";
import { MAX_AGE_DAYS } from "../../intents/unmerged-work.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Membership } from "../../system/settings/team/membership.ts";

/** By then the team has given up the work that a report is about. */
const MAX_AGE_MS = MAX_AGE_DAYS * 24 * 3600_000;

type Destination = Pick<Membership, "url" | "repository">;
type StoredReport = WaitingReport & { id: number };

/** The reports that an outage has kept from a team master. One link at a time has each, and is sending it. */
export class WaitingReportStore {
  private readonly database: Database;
  private readonly taken = new Set<number>();

  constructor(database: Database) {
    this.database = database;
  }

  get isEmpty(): boolean {
    return this.database.prepare("SELECT 1 FROM waiting_reports").get() === undefined;
  }

  /** Stores a report that the caller is sending, and returns its id. */
  add({ url, repository }: Destination, { move, params }: WaitingReport): number {
    const { lastInsertRowid } = this.database
      .prepare("INSERT INTO waiting_reports (url, repository, move, params, kept_at) VALUES (?, ?, ?, ?, ?)")
      .run(url, repository, move, JSON.stringify(params), Date.now());
    this.taken.add(Number(lastInsertRowid));
    return Number(lastInsertRowid);
  }

  /** Takes the reports for this team that no link is sending, oldest first. */
  take({ url, repository }: Destination): StoredReport[] {
    if (this.isEmpty) return [];
    this.database.prepare("DELETE FROM waiting_reports WHERE kept_at < ?").run(Date.now() - MAX_AGE_MS);
    const rows = this.database
      .prepare<[string, string], StoredReport & { params: string }>(
        "SELECT id, move, params FROM waiting_reports WHERE url = ? AND repository = ? ORDER BY id",
      )
      .all(url, repository)
      .filter(({ id }) => !this.taken.has(id));
    for (const { id } of rows) this.taken.add(id);
    return rows.map((row) => ({ ...row, params: JSON.parse(row.params) }));
  }

  putBack(id: number): void {
    this.taken.delete(id);
  }

  remove(id: number): void {
    this.database.prepare("DELETE FROM waiting_reports WHERE id = ?").run(id);
    this.taken.delete(id);
  }
}
