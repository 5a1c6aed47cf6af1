import { type Intent, intentSchema } from "../../intents/intent.ts";
import { numberedLogEntrySchema } from "../../intents/log/entry.ts";
import type { CoordinationStore, StoreUpdate } from "../../intents/moves/coordination-store.ts";
import { forgetPlan } from "../../intents/moves/forgetting.ts";
import type { Caller } from "../../intents/moves/intent-set.ts";
import type { Database } from "../../store/sqlite.ts";
import { CountedIntents } from "./counted-intents.ts";
import { auditLog, logAppender } from "./log.ts";
import { readPlanTraces, saveBlanked } from "./plan-traces.ts";

export function sqliteCoordinationStore(database: Database): CoordinationStore {
  const counted = new CountedIntents(database);
  const selectAll = database.prepare<[], string>("SELECT record FROM intents ORDER BY rowid").pluck();
  const selectByPrefix = database
    .prepare<object, string>(`
      SELECT record FROM intents WHERE id >= :idPrefix AND id < :idPrefix || char(0x10ffff) ORDER BY rowid`)
    .pluck();
  const selectLog = (where: string) =>
    database.prepare<object, { detail: string }>(`SELECT * FROM log ${where} ORDER BY seq DESC LIMIT :limit`);
  const [selectWholeLog, selectLogOfIntent] = [selectLog(""), selectLog("WHERE intent = :intent")];
  const saveIntent = database.prepare(`
    INSERT INTO intents (id, state, summary, created_at, record)
    VALUES (:id, :state, :summary, :createdAt, :record)
    ON CONFLICT (id) DO UPDATE SET state = :state, summary = :summary, record = :record`);
  const appendEntry = logAppender(database);

  const decideAndSave = database.transaction(
    (alsoLoad: string | undefined, decide: (intents: Intent[], now: number) => StoreUpdate): StoreUpdate => {
      const decision = decide(counted.read(alsoLoad), Date.now());
      for (const intent of decision.changed) {
        const { id, state, plan, createdAt } = intent;
        counted.forget(id);
        saveIntent.run({ id, state, summary: plan.summary, createdAt, record: JSON.stringify(intent) });
      }
      for (const entry of decision.entries) appendEntry(entry);
      counted.noteOwnWrites();
      return decision;
    },
  );

  const forgetAndSave = database.transaction((id: string, caller: Caller) => {
    const update = forgetPlan(readPlanTraces(database, id), caller, Date.now());
    decideAndSave(undefined, () => update);
    saveBlanked(database, update.blanked);
    return update.result;
  });

  return {
    transact: async (alsoLoad, decide) =>
      decideAndSave.immediate(alsoLoad, decide) as ReturnType<typeof decide>,

    async intents({ countedOnly, idPrefix = "" }) {
      if (countedOnly) return counted.read().filter(({ id }) => id.startsWith(idPrefix));
      const records = idPrefix ? selectByPrefix.all({ idPrefix }) : selectAll.all();
      return records.map((record) => intentSchema.parse(JSON.parse(record)));
    },

    log: async ({ intent, limit }) =>
      (intent === undefined ? selectWholeLog : selectLogOfIntent)
        .all({ intent, limit })
        .reverse()
        .map((row) => numberedLogEntrySchema.parse({ ...row, detail: JSON.parse(row.detail) })),

    verifyLog: () => auditLog(database.name),

    forget: async (id, caller) => forgetAndSave.immediate(id, caller),
  };
}
