// Forgets an intent's plans in the team's database, in a transaction of its own under the repository's lock.
import type { ForgottenPlan } from "../../intents/forgotten-plan.ts";
import { forgetPlan } from "../../intents/moves/forgetting.ts";
import type { Caller } from "../../intents/moves/intent-set.ts";
import type { TeamDatabase } from "./database.ts";
import { readCounted, readMentioning } from "./intent-rows.ts";
import { type LeasedLink, readTransactionStart } from "./link-rows.ts";
import { readChainedEntries, saveBlanked } from "./log-rows.ts";
import { announceVersion } from "./notifications.ts";
import { lockRepository } from "./repository-rows.ts";
import { TokenRevoked } from "./repository-store.ts";
import { TransactionDraft } from "./transaction-draft.ts";

export interface ForgetRequest {
  repository: string;
  link: LeasedLink;
  caller: Caller;
  intent: string;
}

/** Every replica, this one too, learns of the changed intents as it does of another replica's commit. */
export async function forgetPlanOnTeam(
  database: TeamDatabase,
  { repository, link, caller, intent: id }: ForgetRequest,
): Promise<ForgottenPlan> {
  const { result, version } = await database.transaction(async (sql) => {
    const row = await lockRepository(sql, repository);
    const start = await readTransactionStart(sql, row.id, [link]);
    if (start.serials[0] === null) throw new TokenRevoked();
    const rows = await readMentioning(sql, row.id, id);
    const entries = await readChainedEntries(sql, row.id, id);
    const draft = new TransactionDraft(row, await readCounted(sql, row.id), rows, start);
    const traces = { id, intents: rows.map(({ intent }) => intent), entries };
    const update = forgetPlan(traces, draft.intents(id), caller, start.now);
    draft.add(update);
    await draft.save(sql);
    await saveBlanked(sql, row.id, update.blanked);
    return { result: update.result, version: draft.repository.version };
  });
  announceVersion(database, repository, version).catch(() => {});
  return result;
}
