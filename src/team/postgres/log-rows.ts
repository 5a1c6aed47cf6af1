// Reads a repository's hash-chained log, and blanks the entries of a forgotten plan.
import { LogAuditor } from "../../intents/log/chain.ts";
import {
  type LogAudit,
  type NumberedLogEntry,
  numberedLogEntrySchema,
  type StoredEntry,
} from "../../intents/log/entry.ts";
import type { CoordinationStore } from "../../intents/moves/coordination-store.ts";
import type { ChainedEntry } from "../../intents/moves/forgetting.ts";
import type { Sql, TeamDatabase } from "./database.ts";
import { escaped, parsedOrText, unescaped } from "./escaped-text.ts";
import { REPOSITORY_ID, readRepository } from "./repository-rows.ts";

const ENTRIES = `
  SELECT seq, at, intent, event, actor, who, state, message, detail, hash
  FROM tether.log WHERE repository = ${REPOSITORY_ID}`;
const INTENTS = `SELECT id, state, record FROM tether.intents WHERE repository = ${REPOSITORY_ID} ORDER BY ordinal`;

type EntryRow = StoredEntry & { detail: string };

export async function readLog(
  sql: Sql,
  repository: string,
  { intent, limit }: Parameters<CoordinationStore["log"]>[0],
): Promise<NumberedLogEntry[]> {
  const rows = await sql.query<EntryRow>(
    `${ENTRIES} AND ($2::text IS NULL OR intent = $2) ORDER BY seq DESC LIMIT $3`,
    [escaped(repository), intent === undefined ? null : escaped(intent), limit],
  );
  return rows.reverse().map((row) => numberedLogEntrySchema.parse(entryOf(row)));
}

export async function readChainedEntries(
  sql: Sql,
  repository: number,
  intent: string,
): Promise<ChainedEntry[]> {
  const rows = await sql.query<EntryRow & Pick<ChainedEntry, "previousHash">>(
    `SELECT seq, at, intent, event, actor, who, state, message, detail, hash,
       (SELECT hash FROM tether.log AS previous WHERE (repository, seq) = ($1, log.seq - 1)) AS "previousHash"
     FROM tether.log WHERE repository = $1 AND intent = $2`,
    [repository, escaped(intent)],
  );
  return rows.map(({ previousHash, ...row }) => ({ ...entryOf(row), previousHash }));
}

/** Replaces these entries' messages and details. The setting lets that past the log's trigger, in this transaction. */
export async function saveBlanked(sql: Sql, repository: number, entries: StoredEntry[]): Promise<void> {
  const rows = entries.map(({ seq, message, detail }) => ({
    seq,
    message: escaped(message),
    detail: JSON.stringify(detail),
  }));
  await sql.query("SET LOCAL tether.forgetting = 'on'");
  await sql.query(
    `UPDATE tether.log SET (message, detail) = (blank.message, blank.detail)
     FROM json_to_recordset($2) AS blank (seq bigint, message text, detail text)
     WHERE (repository, log.seq) = ($1, blank.seq)`,
    [repository, JSON.stringify(rows)],
  );
}

/** Audits the log. It reads one snapshot and takes no lock, so that admissions go on meanwhile. */
export function auditLog(database: TeamDatabase, repository: string): Promise<LogAudit> {
  return database.snapshot(async (sql) => {
    const auditor = new LogAuditor();
    for await (const page of pagesOf<EntryRow>(sql, `${ENTRIES} ORDER BY seq`, repository))
      auditor.readEntries(page.map(entryOf));
    for await (const page of pagesOf<Record<"id" | "state" | "record", string>>(sql, INTENTS, repository)) {
      auditor.readIntents(
        page.map(({ id, state, record }) => ({ id: unescaped(id), state, record: parsedOrText(record) })),
      );
    }
    const row = await readRepository(sql, repository);
    return auditor.finish(row?.headHash ? { seq: row.headSeq, hash: row.headHash } : null);
  });
}

async function* pagesOf<Row>(sql: Sql, query: string, repository: string): AsyncGenerator<Row[]> {
  await sql.query(`DECLARE pages NO SCROLL CURSOR FOR ${query}`, [escaped(repository)]);
  for (;;) {
    const page = await sql.query<Row>("FETCH 200 FROM pages");
    if (page.length === 0) break;
    yield page;
  }
  await sql.query("CLOSE pages");
}

function entryOf({ intent, who, message, detail, ...plain }: EntryRow): StoredEntry {
  const texts = { intent: unescaped(intent), who: who && unescaped(who), message: unescaped(message) };
  return { ...plain, ...texts, detail: parsedOrText(detail) };
}
