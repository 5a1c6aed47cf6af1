// Reads a repository's hash-chained log.
import { LogAuditor } from "../../intents/log/chain.ts";
import {
  type LogAudit,
  type NumberedLogEntry,
  numberedLogEntrySchema,
  type StoredEntry,
} from "../../intents/log/entry.ts";
import type { CoordinationStore } from "../../intents/moves/coordination-store.ts";
import type { Sql, TeamDatabase } from "./database.ts";
import { escaped, parsedOrText, unescaped } from "./escaped-text.ts";
import { REPOSITORY_ID, readRepository } from "./repository-rows.ts";

const ENTRIES = `
  SELECT seq, at, intent, event, actor, who, state, message, detail, hash
  FROM tether.log WHERE repository = ${REPOSITORY_ID}`;
const INTENTS = `SELECT id, state, record FROM tether.intents WHERE repository = ${REPOSITORY_ID}`;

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
