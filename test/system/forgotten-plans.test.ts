// Forgetting a plan, on both kinds of store.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { IntentIndex } from "../../src/intents/index/intent-index.ts";
import { blankEntry } from "../../src/intents/log/blanking.ts";
import { hashOf, LogAuditor } from "../../src/intents/log/chain.ts";
import { forgetPlan } from "../../src/intents/moves/forgetting.ts";
import { PLAYER, useStores } from "../support/stores.ts";
import { teamOn } from "../support/team.ts";

const stores = useStores();
const wholeLog = (store) => store.log({ limit: 100 });
const allIntents = (store) => store.intents({ countedOnly: false });

/** A has finished unmerged work, which B waited for and was handed. */
async function afterHandoff(store) {
  const agents = teamOn(store, PLAYER);
  await agents.want("A", "x");
  await agents.want("A", "xy");
  await agents.edit("A", "x");
  await agents.report("A");
  await agents.want("B", "x");
  await agents.end("A");
  return agents;
}

function problemsOf(entries) {
  const auditor = new LogAuditor();
  auditor.readEntries(entries);
  return auditor.finish(entries.at(-1)).problems.filter((problem) => problem.startsWith("Entry"));
}

describe.each(["sqlite", "postgres"])("on %s", (kind) => {
  test("a plan leaves its intent, the log and others' handoffs, and every hash stands", async () => {
    const store = stores[kind]();
    const agents = await afterHandoff(store);
    const before = await wholeLog(store);
    expect(JSON.stringify(await agents.find("B"))).toContain("A wants");

    expect(await store.forget("A", PLAYER)).toEqual({ intent: "A", sessions: expect.arrayContaining(["B"]) });
    const after = await wholeLog(store);
    expect(JSON.stringify([after, await allIntents(store), await agents.ask("B")])).not.toContain("A wants");
    expect(after.slice(0, -1).map(({ hash }) => hash)).toEqual(before.map(({ hash }) => hash));
    expect(after.at(-1)).toMatchObject({ event: "forget", who: "ci", state: "unmerged" });
    expect((await store.verifyLog()).problems).toEqual([]);

    await store.forget("A", PLAYER);
    expect(await wholeLog(store)).toEqual(after);
    await agents.want("A", "z");
    expect((await store.verifyLog()).problems).toEqual([]);
  });

  test("a live intent's plan is kept, and so is another member's", async () => {
    const store = stores[kind]();
    await afterHandoff(store);
    const stranger = { ...PLAYER, origin: { member: "other", developer: "other", site: "other@1" } };
    await expect(store.forget("B", PLAYER)).rejects.toThrow("still at work");
    await expect(store.forget("A", stranger)).rejects.toMatchObject({ exitCode: 77 });
    expect(JSON.stringify(await wholeLog(store))).not.toContain("forgotten");
  });
});

test("any change to a log with a forgotten plan is detected, a blanking included", async () => {
  const store = stores.sqlite();
  await afterHandoff(store);
  await store.forget("A", PLAYER);
  const log = await wholeLog(store);
  const changes = [
    ...["at", "intent", "event", "actor", "who", "state", "message", "hash"].map((key) => (entry) => ({
      ...entry,
      [key]: `${entry[key]}1`,
    })),
    (entry) => ({ ...entry, detail: { ...entry.detail, more: 1 } }),
    (entry) => ({
      ...(blankEntry(entry) ?? entry),
      ...(entry.intent === "A" && { at: 0 }),
      message: "[forgotten]",
    }),
  ];
  expect(problemsOf(log)).toEqual([]);
  fc.assert(
    fc.property(fc.nat(log.length - 1), fc.constantFrom(...changes), (index, change) => {
      expect(problemsOf(log.with(index, change(log[index])))).not.toEqual([]);
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("forgetting vouches for no entry that was tampered with, and no voucher covers new words", async () => {
  const store = stores.sqlite();
  await afterHandoff(store);
  const log = (await wholeLog(store)).map((entry) => (entry.seq === 1 ? { ...entry, who: "framed" } : entry));
  const chained = log.map((entry, index) => ({ ...entry, previousHash: log[index - 1]?.hash ?? null }));
  const traces = {
    id: "A",
    intents: await allIntents(store),
    entries: chained.filter(({ intent }) => intent === "A"),
  };
  const { blanked, entries } = forgetPlan(traces, new IntentIndex().draft(), PLAYER, 0);
  const appended = (entry) => {
    const next = { ...entry, seq: log.length + 1 };
    return { ...next, hash: hashOf(log.at(-1).hash, next) };
  };
  const forgotten = log.map((entry) => blanked.find(({ seq }) => seq === entry.seq) ?? entry);
  const forged = { ...entries[0], detail: { blanked: { 1: hashOf(null, log[0]) } } };
  for (const tampered of [
    [...forgotten, appended(entries[0])],
    [...log, appended(forged)],
  ])
    expect(problemsOf(tampered)).toEqual([expect.stringContaining("Entry 1 does not match")]);
});
