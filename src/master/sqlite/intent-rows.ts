// Reads and writes intents. Each is a row of `intents`, and one of `footprints` for every file that it has written.
import { type Footprint, footprintSchema } from "../../intents/footprint.ts";
import type { Intent } from "../../intents/intent.ts";
import { intentSchema } from "../../intents/intent-schema.ts";
import type { Database } from "../../store/sqlite.ts";

export interface IntentRow {
  intent: Intent;
  /** Its place among the intents, oldest first. */
  ordinal: number;
}

interface StoredRecord {
  seq: number;
  record: string;
}

export type IntentRows = ReturnType<typeof intentRows>;

export function intentRows(database: Database) {
  const selectFootprints = database.prepare<[string], StoredRecord>(
    "SELECT seq, record FROM footprints WHERE intent = ? ORDER BY seq",
  );
  const insertFootprint = database.prepare("INSERT INTO footprints (intent, record) VALUES (?, ?)");
  const deleteFootprint = database.prepare("DELETE FROM footprints WHERE seq = ?");
  const deleteFootprints = database.prepare("DELETE FROM footprints WHERE intent = ?");
  const saveIntent = database
    .prepare<object, number>(`
      INSERT INTO intents (id, state, summary, created_at, record)
      VALUES (:id, :state, :summary, :createdAt, :record)
      ON CONFLICT (id) DO UPDATE SET state = :state, summary = :summary, record = :record RETURNING rowid`)
    .pluck();
  /** The row of each footprint that has been read or saved. One that changes is a new object. */
  const seqs = new WeakMap<Footprint, number>();

  function parse({ seq: ordinal, record }: StoredRecord): IntentRow {
    const intent = intentSchema.parse(JSON.parse(record));
    intent.footprints = selectFootprints.all(intent.id).map(({ seq, record }) => {
      const footprint = footprintSchema.parse(JSON.parse(record));
      seqs.set(footprint, seq);
      return footprint;
    });
    return { intent, ordinal };
  }

  /** Keeps the rows of the first footprints, for as long as they are stored in that order, and writes the rest. */
  function saveFootprints({ id, footprints }: Intent, stored: Footprint[]): void {
    let kept = 0;
    for (const footprint of stored) {
      if (footprint === footprints[kept]) kept++;
      else deleteFootprint.run(seqs.get(footprint));
    }
    for (const footprint of footprints.slice(kept))
      seqs.set(footprint, Number(insertFootprint.run(id, JSON.stringify(footprint)).lastInsertRowid));
  }

  return {
    /** A function that reads the intents which meet a condition, oldest first. */
    where(condition: string): (...values: unknown[]) => IntentRow[] {
      const select = database.prepare<unknown[], StoredRecord>(
        `SELECT rowid AS seq, record FROM intents WHERE ${condition} ORDER BY rowid`,
      );
      return (...values) => select.all(...values).map(parse);
    },

    /** Saves an intent. `stored` is what was last read or saved of it, if that is at hand. */
    save(intent: Intent, stored: Intent | undefined): IntentRow {
      const { id, state, plan, createdAt } = intent;
      const record = JSON.stringify({ ...intent, footprints: undefined });
      const ordinal = saveIntent.get({ id, state, summary: plan.summary, createdAt, record }) as number;
      if (!stored) deleteFootprints.run(id);
      saveFootprints(intent, stored?.footprints ?? []);
      return { intent, ordinal };
    },
  };
}
