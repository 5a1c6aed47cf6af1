// Reads and blanks what the clone's database holds of one intent's plans. Both belong inside one transaction.
import { intentSchema } from "../../intents/intent.ts";
import type { StoredEntry } from "../../intents/log/entry.ts";
import { type ChainedEntry, mentionOf, type PlanTraces } from "../../intents/moves/forgetting.ts";
import type { Database } from "../../store/sqlite.ts";

export function readPlanTraces(database: Database, id: string): PlanTraces {
  const records = database
    .prepare<[string, string], string>("SELECT record FROM intents WHERE id = ? OR instr(record, ?) > 0")
    .pluck()
    .all(id, mentionOf(id));
  const rows = database
    .prepare<[string], ChainedEntry & { detail: string }>(`
      SELECT *, (SELECT hash FROM log AS previous WHERE previous.seq = log.seq - 1) AS previousHash
      FROM log WHERE intent = ?`)
    .all(id);
  return {
    id,
    intents: records.map((record) => intentSchema.parse(JSON.parse(record))),
    entries: rows.map((row) => ({ ...row, detail: JSON.parse(row.detail) })),
  };
}

export function saveBlanked(database: Database, entries: StoredEntry[]): void {
  const update = database.prepare("UPDATE log SET message = ?, detail = ? WHERE seq = ?");
  for (const { message, detail, seq } of entries) update.run(message, JSON.stringify(detail), seq);
}
