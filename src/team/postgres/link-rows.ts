// One row for each local master: its lease, and the serial of its last move.
import { MAX_AGE_DAYS } from "../../intents/unmerged-work.ts";
import { DatabaseFailure, NOW, type Sql } from "./database.ts";
import { unescaped } from "./escaped-text.ts";
import { requireKnownFormat } from "./migrations.ts";

const DAY_MS = 24 * 3600_000;

export interface LeasedLink {
  id: string;
  site: string;
  tokenHash: string;
  leaseMs: number;
}

/** What a transaction reads before it decides any move. */
export interface TransactionStart {
  now: number;
  /** The log's last row. It is past the recorded head only if someone has put rows in. */
  lastSeq: number;
  /** For each link in turn: its last serial, or null if its token has been revoked or is not for this repository. */
  serials: (number | null)[];
}

/**
 * Reads the clock and the links' serials. Call it under the repository's lock, so that time never runs
 * backwards from one move to the next.
 */
export async function readTransactionStart(
  sql: Sql,
  repository: number,
  links: LeasedLink[],
): Promise<TransactionStart> {
  const [row] = await sql.query<TransactionStart & { format: number }>(
    `SELECT ${NOW} AS now, format,
     (SELECT coalesce(max(seq), 0) FROM tether.log WHERE repository = $1) AS "lastSeq",
     to_json(ARRAY(
       SELECT (
         SELECT coalesce((SELECT serial FROM tether.links WHERE (repository, site, id) = ($1, asked.site, asked.id)), 0)
         FROM tether.tokens WHERE hash = asked.hash AND revoked_at IS NULL
           AND (repositories IS NULL OR (SELECT name FROM tether.repositories WHERE id = $1) = ANY (repositories))
       )
       FROM unnest($2::text[], $3::uuid[], $4::text[]) WITH ORDINALITY AS asked (site, id, hash, place)
       ORDER BY place
     )) AS serials
     FROM tether.team`,
    [
      repository,
      links.map(({ site }) => site),
      links.map(({ id }) => id),
      links.map((link) => link.tokenHash),
    ],
  );
  if (!row) throw new DatabaseFailure("the table tether.team is empty");
  requireKnownFormat(row.format);
  return row;
}

export async function readLeasedSites(sql: Sql, repository: number, now: number): Promise<string[]> {
  const rows = await sql.query<{ site: string }>(
    "SELECT DISTINCT site FROM tether.links WHERE repository = $1 AND leased_until > $2",
    [repository, now],
  );
  return rows.map(({ site }) => site);
}

/** The repositories with a live intent that has no lease, or with finished work that is too old. */
export async function findSweepable(sql: Sql, now: number): Promise<string[]> {
  const rows = await sql.query<{ name: string }>(
    `SELECT name FROM tether.repositories WHERE id IN (
       SELECT repository FROM tether.intents WHERE state IN ('active', 'held') AND NOT EXISTS (
         SELECT FROM tether.links
         WHERE (links.repository, links.site) = (intents.repository, intents.site) AND leased_until > $1
       )
       UNION
       SELECT repository FROM tether.intents WHERE state IN ('held', 'unmerged') AND unmerged_since < $2
     )`,
    [now, now - MAX_AGE_DAYS * DAY_MS],
  );
  return rows.map(({ name }) => unescaped(name));
}

/**
 * Deletes links whose lease ran out a day ago. It skips rows that are being renewed, so it joins no deadlock.
 */
export async function forgetOldLinks(sql: Sql, now: number): Promise<void> {
  await sql.query(
    `DELETE FROM tether.links WHERE (repository, site, id) IN (
       SELECT repository, site, id FROM tether.links WHERE leased_until < $1 FOR UPDATE SKIP LOCKED
     )`,
    [now - DAY_MS],
  );
}
