// Fresh coordination stores of both kinds, for tests that start no master.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { sqliteCoordinationStore } from "../../src/master/sqlite/coordination-store.ts";
import { openDatabase } from "../../src/store/database.ts";
import { forgetPlanOnTeam } from "../../src/team/postgres/forgetting.ts";
import { listIntents } from "../../src/team/postgres/intent-rows.ts";
import { auditLog, readLog } from "../../src/team/postgres/log-rows.ts";
import { openTeamDatabase } from "../../src/team/postgres/migrations.ts";
import { RepositoryStore } from "../../src/team/postgres/repository-store.ts";
import { insertToken } from "../../src/team/postgres/token-store.ts";
import { sharedPostgres } from "./postgres.ts";
import { folderOf } from "./scratch-folder.ts";

export const PLAYER = { name: "ci", origin: { member: "ci", developer: "ci", site: "ci@1" }, isAdmin: false };

/** The tests of a file share a database: `database` is open on it, and `url` leads to it. */
export function useStores() {
  const stores = {
    sqlite() {
      const database = openDatabase(join(folderOf(), "tether.db"));
      onTestFinished(() => database.close());
      return sqliteCoordinationStore(database);
    },
    /** A repository on two replicas, which take turns. */
    postgres(name = randomUUID(), { database } = stores) {
      const link = { id: randomUUID(), site: PLAYER.origin.site, tokenHash: "hash", leaseMs: 30_000 };
      const watcher = { onChanged() {}, onGap() {} };
      const replicas = [0, 1].map(() => new RepositoryStore(database, name, watcher).through(link));
      let turn = 0;
      return {
        name,
        replicas,
        transact: (...args) => replicas[turn++ % 2].transact(...args),
        intents: (filter) => listIntents(database, name, filter),
        log: (filter) => readLog(database, name, filter),
        verifyLog: () => auditLog(database, name),
        forget: (intent, caller) => forgetPlanOnTeam(database, { repository: name, link, caller, intent }),
      };
    },
  };
  const endings = [];
  beforeAll(async () => {
    const server = await sharedPostgres({ onClose: (ending) => endings.push(ending) });
    const url = await server.addDatabase();
    const { database } = await openTeamDatabase(url);
    endings.unshift(() => database.close());
    await insertToken(database, { name: "ci", isAdmin: false, tokenHash: "hash", repositories: null });
    Object.assign(stores, { server, url, database, query: (text) => server.query(text, [], url) });
  });
  afterAll(async () => {
    for (const ending of endings) await ending();
  });
  return stores;
}
