// The queue's records in the clone's database. Any process may join it; only the holder of its lock settles entries.
import { findByPrefix } from "../../store/id-prefix.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Layer } from "../../system/git/stacks.ts";
import { type Entry, entrySchema, isQueued, type Landing, landingSchema } from "./entry.ts";
import { inPlaceOf } from "./rules/standing.ts";

export class QueueStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  atomically<T>(work: () => T): T {
    return this.database.transaction(work).immediate();
  }

  /** Adds an entry, in the place of any that its branch has in the queue. */
  join(entry: Entry): void {
    this.atomically(() => {
      const earlier = this.latestOf(entry.branch);
      const isReplaced = earlier !== undefined && isQueued(earlier);
      if (isReplaced) this.remove(earlier.id);
      const record = JSON.stringify(isReplaced ? inPlaceOf(earlier, entry) : entry);
      this.database.prepare("INSERT INTO queue_entries (record) VALUES (?)").run(record);
    });
  }

  /** Changes an entry, unless it has been removed. */
  update(id: string, change: (entry: Entry) => Entry): void {
    this.atomically(() => {
      const entry = this.find(id);
      if (!entry) return;
      const record = JSON.stringify(change(entry));
      this.database.prepare("UPDATE queue_entries SET record = ? WHERE id = ?").run(record, id);
    });
  }

  remove(id: string): void {
    this.database.prepare("DELETE FROM queue_entries WHERE id = ?").run(id);
  }

  find(id: string): Entry | undefined {
    return this.entries("WHERE id = ?", id)[0];
  }

  latestOf(branch: string): Entry | undefined {
    return this.entries("WHERE branch = ? ORDER BY seq DESC LIMIT 1", branch)[0];
  }

  /** The entries that are waiting or being tested, first finished first. */
  queued(): Entry[] {
    return this.entries("WHERE state IN ('waiting', 'testing') ORDER BY record ->> 'finishedAt', seq");
  }

  /** Each branch's latest entry, if that has left the queue without landing, or has been undone. */
  unlanded(): Entry[] {
    return this.entries(`
      AS entry WHERE state IN ('failed', 'conflict', 'red_base', 'blocked', 'undone')
        AND seq = (SELECT max(seq) FROM queue_entries WHERE branch = entry.branch) ORDER BY seq`);
  }

  /** The latest entries to have landed, the last first. */
  lastLanded(limit: number): Entry[] {
    return this.entries("WHERE state = 'landed' ORDER BY seq DESC LIMIT ?", limit);
  }

  lastLandedOf(intent: string): Entry | undefined {
    const hasIt = "? IN (SELECT value FROM json_each(record, '$.intents'))";
    return this.entries(`WHERE state = 'landed' AND ${hasIt} ORDER BY seq DESC LIMIT 1`, intent)[0];
  }

  /** Whether a branch has landed since another took work from it. */
  hasLanded({ branch, takenAt }: Pick<Layer, "branch" | "takenAt">): boolean {
    return (
      this.entries("WHERE branch = ? AND state = 'landed' AND record ->> 'at' >= ?", branch, takenAt).length >
      0
    );
  }

  /** Whether a branch's latest entry has landed it as it is now. */
  isLandedAt(branch: string, tip: string): boolean {
    const entry = this.latestOf(branch);
    return entry?.standing.state === "landed" && entry.tip === tip;
  }

  lastLandedFrom(worktree: string): Entry | undefined {
    return this.entries(
      "WHERE state = 'landed' AND record ->> 'worktree' = ? ORDER BY seq DESC LIMIT 1",
      worktree,
    )[0];
  }

  landedBy(landing: string): Entry[] {
    return this.entries("WHERE state = 'landed' AND record ->> '$.standing.landing' = ?", landing);
  }

  withChores(): Entry[] {
    return this.entries("WHERE json_array_length(record, '$.chores') > 0");
  }

  saveLanding(landing: Landing): void {
    this.database
      .prepare(
        "INSERT INTO landings (record) VALUES (?) ON CONFLICT (id) DO UPDATE SET record = excluded.record",
      )
      .run(JSON.stringify(landing));
  }

  findLanding(idPrefix: string): Landing | undefined {
    return findByPrefix(idPrefix, "landings", (clauses, ...values) => this.landings(clauses, ...values));
  }

  landingsSince(at: number): Landing[] {
    return this.landings("WHERE record ->> 'at' >= ? ORDER BY seq", at);
  }

  /** The last landing to have begun. Only that one can have been killed in a move. */
  latestLanding(): Landing | undefined {
    return this.landings("ORDER BY seq DESC LIMIT 1")[0];
  }

  /** The last landing that moved the base branch, and has not been undone. */
  lastStandingLanding(): Landing | undefined {
    return this.landings(`
      WHERE record ->> 'before' != record ->> 'after' AND NOT record ->> 'isUndone' ORDER BY seq DESC LIMIT 1`)[0];
  }

  private entries(clauses: string, ...values: unknown[]): Entry[] {
    return this.records(`queue_entries ${clauses}`, values).map((record) => entrySchema.parse(record));
  }

  private landings(clauses: string, ...values: unknown[]): Landing[] {
    return this.records(`landings ${clauses}`, values).map((record) => landingSchema.parse(record));
  }

  private records(from: string, values: unknown[]): unknown[] {
    const select = this.database.prepare<unknown[], string>(`SELECT record FROM ${from}`).pluck();
    return select.all(...values).map((record) => JSON.parse(record));
  }
}
