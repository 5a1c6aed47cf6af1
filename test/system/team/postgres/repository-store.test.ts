import fc from "fast-check";
import { expect, test } from "vitest";
import { playMove } from "../../../../src/intents/moves/moves.ts";
import { moveSchemas } from "../../../../src/intents/moves/schemas.ts";
import { findSweepable, forgetOldLinks } from "../../../../src/team/postgres/link-rows.ts";
import { RepositoryStore } from "../../../../src/team/postgres/repository-store.ts";
import { PLAYER, useStores } from "../../../support/stores.ts";
import { submissionOf, teamOn } from "../../../support/team.ts";

const DAY_MS = 24 * 3600_000;
const ALL = { countedOnly: false };
const stores = useStores();

const ACTIONS = {
  want: (agents, id, symbols) => agents.want(id, symbols, { worktree: `/${id}` }),
  try: (agents, id, symbols) => agents.want(id, symbols, { mayWait: false }),
  work: async (agents, id, symbols) => {
    await agents.want(id, symbols);
    await agents.edit(id, symbols);
    await agents.report(id);
  },
  edit: (agents, id, symbols) => agents.hasAsked(id) && agents.edit(id, symbols),
  ask: (agents, id) => agents.hasAsked(id) && agents.ask(id),
  end: (agents, id) => agents.end(id),
  idle: ({ play }, intent) => play("idle", { intent, releaseAfterMs: 1000 }),
  land: async ({ play, find }, intent) => {
    const endedAt = (await find(intent))?.ended?.at ?? null;
    await play("fate", { intent, endedAt, fate: { state: "merged", why: "landed" } });
  },
  ...Object.fromEntries(
    ["allow", "replan", "release", "cancelHold", "awaitInput"].map((move) => [
      move,
      ({ play }, id) => play(move, id).catch(() => {}),
    ]),
  ),
};
const step = fc.tuple(
  fc.constantFrom("want", "want", "work", "end", "end", ...Object.keys(ACTIONS)),
  fc.constantFrom(..."ABCDE"),
  fc.constantFrom("x", "y", "z", "xy", "yz"),
);

test("a random history gives the same answers, intents and hashes as on SQLite, however it is grouped", async () => {
  const events = new Set();
  const histories = fc.array(step, { minLength: 50, maxLength: 50 });
  await fc.assert(
    fc.asyncProperty(histories, fc.infiniteStream(fc.integer({ min: 1, max: 9 })), async (steps, sizes) => {
      const [sqlite, postgres] = [stores.sqlite(), stores.postgres()];
      const played = [];
      const clocked = { ...sqlite, transact: (id, decide) => at(played.length, sqlite).transact(id, decide) };
      const agents = teamOn(clocked, PLAYER, (move, params, answer) => {
        played.push({ now: played.length, move, params, answer });
      });
      for (const [action, ...rest] of steps) await ACTIONS[action](agents, ...rest);

      for (let group = 0; played.length > 0; group++) {
        const moves = played.splice(0, sizes.next().value);
        const answers = moves.map(({ now, move, params }) =>
          playMove(at(now, postgres.replicas[group % 2]), PLAYER, move, params).then(
            ({ result }) => result,
            ({ message }) => message,
          ),
        );
        expect(await Promise.all(answers)).toEqual(moves.map(({ answer }) => answer));
      }
      const contents = (store) =>
        Promise.all([
          store.intents(ALL),
          store.intents({ countedOnly: true, idPrefix: "B" }),
          store.log({ limit: 1000 }),
          store.log({ intent: "A", limit: 3 }),
          store.verifyLog(),
        ]);
      expect(await contents(postgres)).toEqual(await contents(sqlite));
      expect((await postgres.verifyLog()).problems).toEqual([]);
      for (const { event } of await postgres.log({ limit: 1000 })) events.add(event);
    }),
    { seed: 8, numRuns: 8, endOnFailure: true },
  );
  expect([...events]).toEqual(
    expect.arrayContaining(["hold", "refuse", "allow", "release", "close", "merge"]),
  );
});

test("moves that wait share one commit, and those that throw spoil none of the rest", async () => {
  const store = stores.postgres();
  const submit = (id, symbol) => playMove(store.replicas[0], PLAYER, "submit", submissionOf(id, symbol));
  const outcomes = await Promise.allSettled([
    submit("A", "x"),
    playMove(store.replicas[0], PLAYER, "allow", { intent: "nobody" }),
    submit("long".repeat(2000), "y"),
    submit("B", "y"),
  ]);
  expect(outcomes.map(({ value, reason }) => value?.result.verdict ?? reason.message)).toEqual([
    "continue",
    expect.stringContaining("not on the board"),
    expect.stringContaining("at most 200 characters"),
    "continue",
  ]);
  expect(await store.verifyLog()).toMatchObject({ intents: 2, problems: [] });

  // Only time spent deciding splits a group, and a busy machine may spend it once or twice.
  const renew = () => store.replicas[0].transact(undefined, (_, now) => ({ changed: [], entries: [], now }));
  const commits = new Set((await Promise.all(Array.from({ length: 50 }, renew))).map(({ now }) => now));
  expect(commits.size).toBeLessThan(5);
});

test("a link that waits in a backlog keeps its lease, unless its token is revoked", async () => {
  const store = new RepositoryStore(stores.database, "backlog", { onChanged() {}, onGap() {} });
  const nothing = () => ({ changed: [], entries: [] });
  const swept = store.sweep((_intents, _now, leasedSites) => ({ ...nothing(), leasedSites }));
  const behind = ["hash", "revoked"].map((tokenHash) =>
    store
      .through({ id: crypto.randomUUID(), site: tokenHash, tokenHash, leaseMs: 0 })
      .transact(undefined, nothing),
  );
  await Promise.allSettled(behind);
  expect([...(await swept).leasedSites]).toEqual(["hash"]);
});

test("a replica reads only what has changed", async () => {
  const store = stores.postgres();
  const [here, there] = store.replicas;
  const look = async () => (await playMove(here, PLAYER, "cancel", { intent: "nobody" })).intents;
  await playMove(there, PLAYER, "submit", submissionOf("A", "x"));
  const before = await look();
  await playMove(there, PLAYER, "submit", submissionOf("B", "y"));
  const after = await look();
  expect(after.get("A")).toBe(before.get("A"));
  expect(after.get("B").state).toBe("active");
});

test("any text comes back as it was, and the log still verifies", async () => {
  const texts = [
    "nul \0",
    "half \ud83d",
    "half \ud83e",
    "'; DROP TABLE tether.log; --",
    '\\u0000 "\n\u2028 😀 %_',
  ];
  for (const text of texts) {
    const store = stores.postgres(text);
    const player = { ...PLAYER, name: text };
    await playMove(
      store,
      player,
      "submit",
      moveSchemas.submit.params.parse(submissionOf(text, "x", null, { worktree: text })),
    );
    await playMove(store, player, "end", { intent: text, ending: "finished", why: text, unmerged: [] });
    expect(await store.intents({ ...ALL, idPrefix: text })).toMatchObject([{ id: text, worktree: text }]);
    expect(await store.intents({ ...ALL, idPrefix: "%" })).toEqual([]);
    expect(await store.log({ intent: text, limit: 9 })).toMatchObject([
      { who: text },
      { intent: text },
      { message: text },
    ]);
    expect(await store.verifyLog()).toMatchObject({ entries: 3, problems: [] });
  }
});

test("the log cannot be rewritten, and whoever gets round that is found out", async () => {
  const store = stores.postgres();
  const agents = teamOn(store, PLAYER);
  for (const id of "ABC") await agents.want(id, id);
  const { query } = stores;
  for (const statement of ["UPDATE tether.log SET who = ''", "DELETE FROM tether.log", "TRUNCATE tether.log"])
    await expect(query(statement)).rejects.toThrow("append-only");

  const own = `repository = (SELECT id FROM tether.repositories WHERE name = '${store.name}')`;
  await query(`SET session_replication_role = replica;
    UPDATE tether.log SET who = 'another' WHERE ${own} AND seq = 1;
    DELETE FROM tether.log WHERE ${own} AND seq = 6;
    UPDATE tether.intents SET state = 'closed' WHERE ${own} AND id = 'B'`);
  await agents.want("D", "D");
  expect((await store.verifyLog()).problems).toEqual([
    expect.stringContaining("Entry 1 does not match its hash"),
    "Entry 6 is missing.",
    expect.stringContaining('Intent B is stored as "closed"'),
    expect.stringContaining('Intent C is stored as "active"'),
  ]);
});

test("a damaged record stops its repository, and is not taken for no claim", async () => {
  const { name, ...store } = stores.postgres();
  await teamOn(store, PLAYER).want("damaged", "x");
  await stores.query("UPDATE tether.intents SET record = '{' WHERE id = 'damaged'");
  await expect(teamOn(stores.postgres(name), PLAYER).want("B", "x")).rejects.toMatchObject({
    exitCode: 69,
    message: expect.stringContaining("damaged"),
  });
});

test("commits are durable, though the server's default says otherwise", async () => {
  const show = (sql) => sql.query("SHOW synchronous_commit");
  await stores.database.query("SET synchronous_commit = off");
  expect(await show(stores.database)).toEqual([{ synchronous_commit: "off" }]);
  expect(await stores.database.transaction(show)).toEqual([{ synchronous_commit: "on" }]);
});

test("only a repository with something to lapse or expire is swept, and old leases are forgotten", async () => {
  const [live, finished] = [stores.postgres(), stores.postgres()];
  await teamOn(live, PLAYER).want("A", "x");
  await ACTIONS.work(teamOn(finished, PLAYER), "A", "x");
  await teamOn(finished, PLAYER).end("A");
  const sweptAfter = async (ms) => {
    const names = await findSweepable(stores.database, Date.now() + ms);
    return [live, finished].map(({ name }) => names.includes(name));
  };
  expect(await sweptAfter(0)).toEqual([false, false]);
  expect(await sweptAfter(6 * DAY_MS)).toEqual([true, false]);
  expect(await sweptAfter(8 * DAY_MS)).toEqual([true, true]);

  const leftAfter = async (ms) => {
    await forgetOldLinks(stores.database, Date.now() + ms);
    return (await stores.database.query("SELECT FROM tether.links")).length;
  };
  expect(await leftAfter(DAY_MS / 2)).toBeGreaterThan(0);
  expect(await leftAfter(2 * DAY_MS)).toBe(0);
});

/** With the time fixed, so that two stores can be compared. */
function at(now, store) {
  return { transact: (alsoLoad, decide) => store.transact(alsoLoad, (intents) => decide(intents, now)) };
}
