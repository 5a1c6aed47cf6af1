// Finds the intents that hold a session's or a thread's plans. Only a master can forget those.
import type { Database } from "../../store/sqlite.ts";

const AMONG = "IN (SELECT value FROM json_each(:ids))";

export interface StoredPlan {
  intent: string;
  /** It is in a team's database, not in this one. */
  isOnTeam: boolean;
}

export class PlanStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** A nested command's intents go by the outer session, so they are known by its id or by its process. */
  ofSessions(ids: string[]): StoredPlan[] {
    const wrapped = `SELECT owner_pid, owner_started FROM sessions WHERE kind = 'wrap' AND id ${AMONG}`;
    const isOwned = `(record ->> '$.owner.pid', record ->> '$.owner.started') IN (${wrapped})`;
    return this.select(
      `id ${AMONG} OR record ->> 'session' ${AMONG} OR ${isOwned}`,
      `id ${AMONG} OR session ${AMONG}`,
      ids,
    );
  }

  /** Those of these intents that have ended. */
  ended(ids: string[]): StoredPlan[] {
    const where = `id ${AMONG} AND state NOT IN ('active', 'held')`;
    return this.select(where, where, ids);
  }

  private select(whereLocal: string, whereOnTeam: string, ids: string[]): StoredPlan[] {
    return this.database
      .prepare<object, { intent: string; isOnTeam: number }>(`
        SELECT id AS intent, 0 AS isOnTeam FROM intents WHERE ${whereLocal}
        UNION ALL SELECT id, 1 FROM team_intents WHERE ${whereOnTeam}`)
      .all({ ids: JSON.stringify(ids) })
      .map(({ intent, isOnTeam }) => ({ intent, isOnTeam: isOnTeam === 1 }));
  }
}
