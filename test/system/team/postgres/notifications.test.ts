import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../../../src/team/postgres/notifications.ts";
import { revokeToken } from "../../../../src/team/postgres/token-store.ts";
import { PLAYER, useStores } from "../../../support/stores.ts";
import { teamOn } from "../../../support/team.ts";

const stores = useStores();

test("a listener hears of commits and revocations, and comes back when its connection is ended", async () => {
  const heard = [];
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const listener = { onVersion: (...news) => heard.push(news), onRevocation: () => heard.push("revocation") };
  void listen(stores.database, listener, stop.signal);
  const listening =
    "FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND state = 'idle' AND datname = current_database()";
  const untilListening = () => expect.poll(() => stores.query(`SELECT ${listening}`)).toHaveLength(1);
  const name = 'a "quoted" \\ name';
  const agents = teamOn(stores.postgres(name), PLAYER);

  await untilListening();
  await agents.want("A", "x");
  await expect.poll(() => heard).toEqual([[name, 1]]);
  await stores.query(`SELECT pg_terminate_backend(pid, 10000) ${listening}`);
  await untilListening();
  await agents.ask("A");
  await agents.end("A");
  await expect.poll(() => heard).toHaveLength(2);
  await revokeToken(stores.database, "ci");
  await expect.poll(() => heard).toEqual([[name, 1], [name, 2], "revocation"]);
});
