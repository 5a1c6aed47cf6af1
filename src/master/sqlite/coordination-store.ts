import { numberedLogEntrySchema } from "../../intents/log/entry.ts";
import type { CoordinationStore, StoreUpdate } from "../../intents/moves/coordination-store.ts";
import { type ForgettingUpdate, forgetPlan } from "../../intents/moves/forgetting.ts";
import type { Caller } from "../../intents/moves/intent-set.ts";
import type { Database } from "../../store/sqlite.ts";
import { CountedIntents } from "./counted-intents.ts";
import { intentRows } from "./intent-rows.ts";
import { auditLog, logAppender } from "./log.ts";
import { readPlanTraces, saveBlanked } from "./plan-traces.ts";

export function sqliteCoordinationStore(database: Database): CoordinationStore {
  const rows = intentRows(database);
  const counted = new CountedIntents(database, rows);
  const selectAll = rows.where("true");
  const selectByPrefix = rows.where("id >= :idPrefix AND id < :idPrefix || char(0x10ffff)");
  const selectLog = (where: string) =>
    database.prepare<object, { detail: string }>(`SELECT * FROM log ${where} ORDER BY seq DESC LIMIT :limit`);
  const [selectWholeLog, selectLogOfIntent] = [selectLog(""), selectLog("WHERE intent = :intent")];
  const appendEntry = logAppender(database);

  const decideAndSave = database.transaction((decide: () => StoreUpdate) => {
    const decision = decide();
    for (const entry of decision.entries) appendEntry(entry);
    return { decision, onCommitted: counted.save(decision.changed) };
  });

  function commit<T extends StoreUpdate>(decide: () => T): T {
    const { decision, onCommitted } = decideAndSave.immediate(decide);
    onCommitted();
    return decision as T;
  }

  function forget(id: string, caller: Caller): ForgettingUpdate {
    const update = forgetPlan(readPlanTraces(database, id), counted.draft(), caller, Date.now());
    saveBlanked(database, update.blanked);
    return update;
  }

  return {
    transact: async (alsoLoad, decide) => commit(() => decide(counted.draft(alsoLoad), Date.now())),

    async intents({ countedOnly, idPrefix = "" }) {
      if (countedOnly)
        return counted
          .draft()
          .all()
          .filter(({ id }) => id.startsWith(idPrefix));
      return (idPrefix ? selectByPrefix({ idPrefix }) : selectAll()).map(({ intent }) => intent);
    },

    log: async ({ intent, limit }) =>
      (intent === undefined ? selectWholeLog : selectLogOfIntent)
        .all({ intent, limit })
        .reverse()
        .map((row) => numberedLogEntrySchema.parse({ ...row, detail: JSON.parse(row.detail) })),

    verifyLog: () => auditLog(database.name),

    forget: async (id, caller) => commit(() => forget(id, caller)).result,
  };
}
