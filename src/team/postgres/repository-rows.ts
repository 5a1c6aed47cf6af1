// A repository's own row. Its lock orders the moves, and its version rises with each commit that changes anything.
import { DatabaseFailure, NOW, type Sql } from "./database.ts";
import { escaped, unescaped } from "./escaped-text.ts";
import { requireKnownFormat } from "./migrations.ts";

export interface RepositoryRow {
  id: number;
  version: number;
  lastOrdinal: number;
  headSeq: number;
  headHash: string | null;
  /**
   * The server's start time. It differs after a restart or a failover, which may have brought back an earlier
   * history.
   */
  serverRun: string;
}

export interface DatabaseStatus {
  now: number;
  serverRun: string;
}

const SERVER_RUN = "extract(epoch FROM pg_postmaster_start_time())::text";
const SELECT = `
  SELECT id, version, last_ordinal AS "lastOrdinal", head_seq AS "headSeq", head_hash AS "headHash",
    ${SERVER_RUN} AS "serverRun"
  FROM tether.repositories WHERE name = $1`;

/** A subquery for the repository's id, in a statement whose first parameter is the escaped name. */
export const REPOSITORY_ID = "(SELECT id FROM tether.repositories WHERE name = $1)";

/** Locks a repository's row, which it creates if need be. */
export async function lockRepository(sql: Sql, name: string): Promise<RepositoryRow> {
  for (;;) {
    const [row] = await sql.query<RepositoryRow>(`${SELECT} FOR UPDATE`, [escaped(name)]);
    if (row) return row;
    await sql.query("INSERT INTO tether.repositories (name) VALUES ($1) ON CONFLICT DO NOTHING", [
      escaped(name),
    ]);
  }
}

/**
 * Ends the connections of replicas that have stalled with a lock. The server's own timeouts miss one that
 * froze, or was cut off, in the middle of a message.
 */
export async function evictStalledReplicas(sql: Sql): Promise<void> {
  await sql.query(`
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE (datname, usename, application_name) = (current_database(), current_user, current_setting('application_name'))
      AND wait_event_type = 'Client' AND state_change < now() - interval '6 seconds'
      AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'tether.repositories'::regclass AND mode = 'RowShareLock')`);
}

export async function readRepository(sql: Sql, name: string): Promise<RepositoryRow | undefined> {
  return (await sql.query<RepositoryRow>(SELECT, [escaped(name)]))[0];
}

export async function readVersions(sql: Sql, names: string[]): Promise<{ name: string; version: number }[]> {
  const rows = await sql.query<{ name: string; version: number }>(
    "SELECT name, version FROM tether.repositories WHERE name = ANY ($1)",
    [names.map(escaped)],
  );
  return rows.map(({ name, version }) => ({ name: unescaped(name), version }));
}

/** Reads the database's clock and start time. Throws unless moves could be played. */
export async function readDatabaseStatus(sql: Sql): Promise<DatabaseStatus> {
  const [row] = await sql.query<DatabaseStatus & { format: number; isReadOnly: boolean }>(`
    SELECT ${NOW} AS now, ${SERVER_RUN} AS "serverRun", format,
      current_setting('transaction_read_only')::boolean AS "isReadOnly"
    FROM tether.team`);
  if (!row || row.isReadOnly) throw new DatabaseFailure("it cannot be written to");
  requireKnownFormat(row.format);
  return row;
}
