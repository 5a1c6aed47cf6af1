// The hash-chained log in the clone's database.
import { setImmediate } from "node:timers/promises";
import { hashOf, LogAuditor, type LogHead, type StoredIntent } from "../../intents/log/chain.ts";
import type { LogAudit, LogEntry, StoredEntry } from "../../intents/log/entry.ts";
import { joinDatabase } from "../../store/database.ts";
import type { Database } from "../../store/sqlite.ts";

const SELECT_HEAD = "SELECT seq, hash FROM log_head";
const ROWS_BETWEEN_PAUSES = 200;
const BUSY_MS = 5000;

/** A function that appends an entry. It must be called inside a transaction. */
export function logAppender(database: Database): (entry: LogEntry) => void {
  const selectHead = database.prepare<[], LogHead>(SELECT_HEAD);
  const selectLastSeq = database.prepare<[], number | null>("SELECT max(seq) FROM log").pluck();
  const saveHead = database.prepare("REPLACE INTO log_head (one, seq, hash) VALUES (1, :seq, :hash)");
  const insert = database.prepare(`
    INSERT INTO log (seq, at, intent, event, actor, who, state, message, detail, hash)
    VALUES (:seq, :at, :intent, :event, :actor, :who, :state, :message, :detail, :hash)`);

  return (entry) => {
    const head = selectHead.get();
    // Following the head, not the last row, keeps a cut or forged tail evident however much is added later.
    const seq = Math.max(head?.seq ?? 0, selectLastSeq.get() ?? 0) + 1;
    const stored = { ...entry, seq, who: entry.who && asStored(entry.who), message: asStored(entry.message) };
    const hash = hashOf(head?.hash ?? null, stored);
    insert.run({ ...stored, hash, detail: JSON.stringify(entry.detail) });
    saveHead.run({ seq, hash });
  };
}

/**
 * Audits the log. It reads one snapshot through a connection of its own, so that admissions go on meanwhile.
 */
export async function auditLog(path: string): Promise<LogAudit> {
  const snapshot = joinDatabase(path, BUSY_MS);
  try {
    snapshot.exec("BEGIN");
    const auditor = new LogAuditor();
    await readAll<StoredEntry>(snapshot, "SELECT * FROM log ORDER BY seq", (row) =>
      auditor.readEntries([{ ...row, detail: parsedOrText(row.detail) }]),
    );
    await readAll<StoredIntent>(snapshot, "SELECT id, state, record FROM intents", (row) =>
      auditor.readIntents([{ ...row, record: parsedOrText(row.record) }]),
    );
    return auditor.finish(snapshot.prepare<[], LogHead>(SELECT_HEAD).get() ?? null);
  } finally {
    snapshot.close();
  }
}

async function readAll<Row>(database: Database, query: string, read: (row: Row) => void): Promise<void> {
  let count = 0;
  for (const row of database.prepare<[], Row>(query).iterate()) {
    read(row);
    if (++count % ROWS_BETWEEN_PAUSES === 0) await setImmediate();
  }
}

/** Text as a UTF-8 column will give it back. Half a surrogate pair would otherwise not match its hash. */
function asStored(text: string): string {
  return Buffer.from(text).toString();
}

/** Parsed JSON, or the text itself if it is damaged, which is for the auditor to report. */
function parsedOrText(json: unknown): unknown {
  try {
    return JSON.parse(String(json));
  } catch {
    return json;
  }
}
