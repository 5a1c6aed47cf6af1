// Reads and blanks what the clone's database holds of one intent's plans. Both belong inside one transaction.
import type { StoredEntry } from "../../intents/log/entry.ts";
import { type ChainedEntry, mentionOf, type PlanTraces } from "../../intents/moves/forgetting.ts";
import type { Database } from "../../store/sqlite.ts";
import { intentRows } from "./intent-rows.ts";

export function readPlanTraces(database: Database, id: string): PlanTraces {
  const mentioning = intentRows(database).where("id = ? OR instr(record, ?) > 0")(id, mentionOf(id));
  const rows = database
    .prepare<[string], ChainedEntry & { detail: string }>(`
      SELECT *, (SELECT hash FROM log AS previous WHERE previous.seq = log.seq - 1) AS previousHash
      FROM log WHERE intent = ?`)
    .all(id);
  return {
    id,
    intents: mentioning.map(({ intent }) => intent),
    entries: rows.map((row) => ({ ...row, detail: JSON.parse(row.detail) })),
  };
}

export function saveBlanked(database: Database, entries: StoredEntry[]): void {
  const update = database.prepare("UPDATE log SET message = ?, detail = ? WHERE seq = ?");
  for (const { message, detail, seq } of entries) update.run(message, JSON.stringify(detail), seq);
}
