import { findByPrefix } from "../../store/id-prefix.ts";
import type { Database } from "../../store/sqlite.ts";
import type {
  Heads,
  Restore,
  RunningCall,
  RunningSync,
  Snapshot,
  UntoldLoss,
  VersionRecord,
  WatchedFile,
  Writer,
} from "../snapshots/records.ts";

type Row = Record<string, unknown>;

const VERSION_COLUMNS = "path, before, after, stamp, watch, writers, is_put_back";
const SNAPSHOT_COLUMNS = "id, worktree, at, position, record";
/** The latest record of each of a worktree's files, up to a position. SQLite takes the other columns from that row. */
const LATEST = `SELECT max(seq), path, after, stamp, watch FROM file_versions WHERE worktree = ? AND seq <= ? GROUP BY path`;

/** The tables of snapshots. Only the master writes them, except that `mem forget` blanks commands. */
export class SnapshotStore {
  private readonly database: Database;
  private readonly statements = new Map<string, ReturnType<Database["prepare"]>>();

  constructor(database: Database) {
    this.database = database;
  }

  /** Writes in one transaction. It survives a kill, and does not wait for the disk, as the files in it do not. */
  transact<T>(write: () => T): T {
    this.database.exec("PRAGMA synchronous = NORMAL");
    try {
      return this.database.transaction(write).immediate();
    } finally {
      this.database.exec("PRAGMA synchronous = FULL");
    }
  }

  get position(): number {
    return Number(this.all("SELECT seq FROM sqlite_sequence WHERE name = 'file_versions'")[0]?.seq ?? 0);
  }

  addVersion(worktree: string, { writers, isPutBack, ...record }: VersionRecord): void {
    this.run(
      `INSERT INTO file_versions (worktree, ${VERSION_COLUMNS})
       VALUES (:worktree, :path, :before, :after, :stamp, :watch, :writers, :isPutBack)`,
      { ...record, worktree, writers: JSON.stringify(writers), isPutBack: Number(isPutBack) },
    );
  }

  /** The files that were being watched at a position. */
  filesAt(worktree: string, position: number): Map<string, WatchedFile> {
    const rows = this.all(
      `SELECT path, after AS version, stamp, watch FROM (${LATEST}) WHERE watch <> 'no'`,
      worktree,
      position,
    );
    return new Map(rows.map(({ path, ...file }) => [path as string, file as unknown as WatchedFile]));
  }

  /** A file's changes after a position, oldest first. */
  changesTo(worktree: string, path: string, after: number): VersionRecord[] {
    const sql = `SELECT ${VERSION_COLUMNS} FROM file_versions WHERE worktree = ? AND path = ? AND seq > ? AND before <> after ORDER BY seq`;
    return this.all(sql, worktree, path, after).map(({ writers, is_put_back, ...record }) => ({
      ...(record as unknown as VersionRecord),
      writers: JSON.parse(writers as string) as Writer[],
      isPutBack: is_put_back === 1,
    }));
  }

  /** The files that this intent or session can have written. */
  filesWrittenBy(id: string): { worktree: string; path: string }[] {
    const sql = `SELECT DISTINCT worktree, file_versions.path FROM file_versions, json_each(writers)
      WHERE ? IN (value ->> 'intent', value ->> 'session') ORDER BY 1, 2`;
    return this.all(sql, id) as { worktree: string; path: string }[];
  }

  headsOf(worktree: string): Heads | undefined {
    return this.records<Heads>("worktree_heads WHERE worktree = ?", worktree)[0];
  }

  saveHeads(worktree: string, heads: Heads): void {
    this.run("REPLACE INTO worktree_heads VALUES (?, ?)", worktree, JSON.stringify(heads));
  }

  saveSnapshot({ id, worktree, at, position, ...record }: Snapshot): void {
    this.run(
      `INSERT INTO snapshots (${SNAPSHOT_COLUMNS}) VALUES (:id, :worktree, :at, :position, :record)
       ON CONFLICT (id) DO UPDATE SET record = :record`,
      { id, worktree, at, position, record: JSON.stringify(record) },
    );
  }

  removeSnapshot(id: string): void {
    this.run("DELETE FROM snapshots WHERE id = ?", id);
  }

  /** Makes a snapshot the one that a bare `undo` takes, or takes it off that list. */
  /** `undoable_since` is a time, made later than every other so that the last is never in doubt. */
  markUndoable(id: string, isUndoable: boolean): void {
    const since = isUndoable ? Math.max(Date.now(), (this.lastUndoableAt() ?? 0) + 1) : null;
    this.run("UPDATE snapshots SET undoable_since = ? WHERE id = ?", since, id);
  }

  findSnapshot(idPrefix: string): Snapshot | undefined {
    return findByPrefix(idPrefix, "snapshots", (clauses, ...values) => this.snapshots(clauses, ...values));
  }

  lastUndoable(): Snapshot | undefined {
    return this.snapshots("WHERE undoable_since IS NOT NULL ORDER BY undoable_since DESC LIMIT 1")[0];
  }

  lastUndoableIn(worktree: string): { id: string; at: number } | undefined {
    const sql =
      "SELECT id, undoable_since AS at FROM snapshots WHERE worktree = ? AND undoable_since IS NOT NULL ORDER BY 2 DESC LIMIT 1";
    return this.all(sql, worktree)[0] as { id: string; at: number } | undefined;
  }

  lastUndoableAt(): number | null {
    return (
      this.database.prepare<[], number | null>("SELECT max(undoable_since) FROM snapshots").pluck().get() ??
      null
    );
  }

  latestSnapshots(limit: number): Snapshot[] {
    return this.snapshots("ORDER BY seq DESC LIMIT ?", limit).reverse();
  }

  /** The commits on which the runs that still have a snapshot started. */
  startingCommits(): string[] {
    const sql = `SELECT DISTINCT record ->> '$.commits."."' AS id FROM snapshots WHERE record ->> 'before' = 'run' AND record ->> '$.commits."."' IS NOT NULL`;
    return this.all(sql).map(({ id }) => id as string);
  }

  runningCalls(): RunningCall[] {
    return this.records("running_calls ORDER BY rowid");
  }

  saveCall(call: RunningCall): void {
    const sql =
      "INSERT INTO running_calls VALUES (:snapshot, :record) ON CONFLICT DO UPDATE SET record = :record";
    this.run(sql, { snapshot: call.snapshot, record: JSON.stringify(call) });
  }

  removeCall({ snapshot }: RunningCall): void {
    this.run("DELETE FROM running_calls WHERE snapshot = ?", snapshot);
  }

  runningSyncs(): RunningSync[] {
    return this.records("running_syncs");
  }

  syncIn(worktree: string): RunningSync | undefined {
    return this.records<RunningSync>("running_syncs WHERE worktree = ?", worktree)[0];
  }

  saveSync(worktree: string, sync: RunningSync | undefined): void {
    if (sync) this.run("REPLACE INTO running_syncs VALUES (?, ?)", worktree, JSON.stringify(sync));
    else this.run("DELETE FROM running_syncs WHERE worktree = ?", worktree);
  }

  unfinishedRestores(): Map<string, Restore> {
    const rows = this.all("SELECT * FROM restores");
    return new Map(rows.map(({ worktree, record }) => [worktree as string, JSON.parse(record as string)]));
  }

  saveRestore(worktree: string, restore: Restore | undefined): void {
    if (restore) this.run("INSERT INTO restores VALUES (?, ?)", worktree, JSON.stringify(restore));
    else this.run("DELETE FROM restores WHERE worktree = ?", worktree);
  }

  addUntold(reader: string, loss: UntoldLoss): void {
    const sql = "INSERT INTO untold_losses (snapshot, reader, record) VALUES (?, ?, ?)";
    this.run(sql, loss.snapshot, reader, JSON.stringify(loss));
  }

  takeUntold(reader: string): UntoldLoss[] {
    const untold = this.records<UntoldLoss>("untold_losses WHERE reader = ? ORDER BY seq", reader);
    if (untold.length > 0) this.run("DELETE FROM untold_losses WHERE reader = ?", reader);
    return untold;
  }

  get snapshotCount(): number {
    return Number(this.all("SELECT count(*) AS count FROM snapshots")[0]?.count);
  }

  /**
   * Removes the snapshots from before a time, and all but the newest `count`, with the versions that only they held.
   * That of a running call is only emptied, as a loss may yet be filed under it.
   */
  removeOldSnapshots(before: number, count: number): void {
    const isOld = "(at < :before OR seq NOT IN (SELECT seq FROM snapshots ORDER BY seq DESC LIMIT :count))";
    const isRunning = "id IN (SELECT snapshot FROM running_calls)";
    const emptied = "position = :position, record = json_set(record, '$.paths', json_array())";
    this.run(`UPDATE snapshots SET ${emptied} WHERE ${isOld} AND ${isRunning}`, {
      before,
      count,
      position: this.position,
    });
    this.run(`DELETE FROM snapshots WHERE ${isOld} AND NOT ${isRunning}`, { before, count });
    this.run(`
      DELETE FROM file_versions WHERE seq IN (
        WITH oldest AS (SELECT worktree, min(position) AS position FROM snapshots GROUP BY worktree)
        SELECT seq FROM file_versions AS old LEFT JOIN oldest USING (worktree)
        WHERE position IS NULL OR (seq <= position AND (watch = 'no' OR EXISTS (
          SELECT 1 FROM file_versions
          WHERE worktree = old.worktree AND path = old.path AND seq > old.seq AND seq <= position
        ))))`);
    this.run("DELETE FROM worktree_heads WHERE worktree NOT IN (SELECT worktree FROM snapshots)");
  }

  /** Every blob that a record names. */
  blobsInUse(): Set<string> {
    const texts = this.all(`
      SELECT before || ' ' || after AS text FROM file_versions
      UNION ALL SELECT record FROM snapshots UNION ALL SELECT record FROM running_calls
      UNION ALL SELECT record FROM restores`);
    return new Set(texts.flatMap(({ text }) => (text as string).match(/(?<=:)[0-9a-f]{40}\b/g) ?? []));
  }

  private snapshots(clauses: string, ...values: unknown[]): Snapshot[] {
    return this.all(`SELECT ${SNAPSHOT_COLUMNS} FROM snapshots ${clauses}`, ...values).map(
      ({ record, ...columns }) => ({ ...columns, ...JSON.parse(record as string) }),
    );
  }

  private records<T>(source: string, ...values: unknown[]): T[] {
    return this.all(`SELECT record FROM ${source}`, ...values).map(({ record }) =>
      JSON.parse(record as string),
    );
  }

  private all(sql: string, ...values: unknown[]): Row[] {
    return this.prepared(sql).all(values) as Row[];
  }

  private run(sql: string, ...values: unknown[]): void {
    (this.prepared(sql).run as (...values: unknown[]) => unknown)(...values);
  }

  private prepared(sql: string): ReturnType<Database["prepare"]> {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
