import { type Intent, intentSchema } from "../core/intent.ts";
import { numberedLogEntrySchema } from "../core/log-entry.ts";
import type { Changes, CoordinationStore } from "./coordination-store.ts";
import type { Database } from "./sqlite.ts";

const IS_LIVE = "state IN ('active', 'held')";

export function sqliteCoordinationStore(database: Database): CoordinationStore {
  const selectRecords = (where: string): ((parameters: object) => Intent[]) => {
    const statement = database.prepare(`SELECT record FROM intents WHERE ${where} ORDER BY rowid`).pluck();
    return (parameters) =>
      statement.all(parameters).map((record) => intentSchema.parse(JSON.parse(`${record}`)));
  };
  const selectForDecision = selectRecords(`${IS_LIVE} OR id = :id`);
  const selectLive = selectRecords(`${IS_LIVE} AND instr(id, :idPrefix) = 1`);
  const selectAll = selectRecords("instr(id, :idPrefix) = 1");
  const selectLog = database.prepare<object, { detail: string }>(`
    SELECT * FROM log WHERE :intent IS NULL OR intent = :intent ORDER BY seq DESC LIMIT :limit`);
  const saveIntent = database.prepare(`
    INSERT INTO intents (id, state, summary, created_at, record)
    VALUES (:id, :state, :summary, :createdAt, :record)
    ON CONFLICT (id) DO UPDATE SET state = :state, summary = :summary, record = :record`);
  const appendEntry = database.prepare(`
    INSERT INTO log (at, intent, event, actor, state, message, detail)
    VALUES (:at, :intent, :event, :actor, :state, :message, :detail)`);

  function save({ changed, entries }: Changes): void {
    for (const intent of changed) {
      const { id, state, plan, createdAt } = intent;
      saveIntent.run({ id, state, summary: plan.summary, createdAt, record: JSON.stringify(intent) });
    }
    for (const entry of entries) appendEntry.run({ ...entry, detail: JSON.stringify(entry.detail) });
  }

  return {
    transact: async (alsoLoad, decide) =>
      database
        .transaction(() => {
          const decision = decide(selectForDecision({ id: alsoLoad ?? null }));
          save(decision);
          return decision;
        })
        .immediate(),

    intents: async ({ liveOnly, idPrefix = "" }) => (liveOnly ? selectLive : selectAll)({ idPrefix }),

    log: async ({ intent = null, limit }) =>
      selectLog
        .all({ intent, limit })
        .reverse()
        .map((row) => numberedLogEntrySchema.parse({ ...row, detail: JSON.parse(row.detail) })),

    close: async () => void database.close(),
  };
}
