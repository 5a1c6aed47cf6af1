import fc from "fast-check";
import { expect, test } from "vitest";
import { hashOf, LogAuditor } from "../../../../src/intents/log/chain.ts";
import { applyWorkOutcome, goIdle } from "../../../../src/intents/moves/endings.ts";
import { allow, cancelHold, release, replan } from "../../../../src/intents/moves/overrides.ts";
import { awaitInput } from "../../../../src/intents/moves/resumption.ts";
import { team } from "../../../support/team.ts";

const ENTRY = {
  seq: 1,
  at: 0,
  intent: "a",
  event: "hold",
  actor: "master",
  who: null,
  state: "held",
  message: "",
  detail: {},
};
const FIELDS = [...Object.keys(ENTRY), "hash"];
const stored = (value) => JSON.parse(JSON.stringify(value));

const ACTIONS = {
  want: (agents, id, symbols) => agents.want(id, symbols),
  try: (agents, id, symbols) => agents.want(id, symbols, { mayWait: false }),
  edit: (agents, id, symbols) => agents.hasAsked(id) && agents.edit(id, symbols),
  work: (agents, id, symbols) => {
    for (const action of ["want", "edit"]) ACTIONS[action](agents, id, symbols);
    agents.report(id);
  },
  ask: (agents, id) => agents.hasAsked(id) && agents.ask(id),
  finish: (agents, id) => agents.end(id),
  idle: ({ board }, id) => goIdle(board, id, 1000),
  pause: ({ board }, id) => awaitInput(board, id),
  land: ({ board }, id) => applyWorkOutcome(board, id, { state: "merged", why: "landed" }),
  release: ({ board, counted }, id) => counted().includes(board.find(id)) && release(board, board.get(id)),
  ...Object.fromEntries(
    [allow, replan, cancelHold].map((override) => [
      override.name,
      ({ board }, id) => board.find(id)?.request && override(board, board.get(id)),
    ]),
  ),
};
const step = fc.tuple(
  fc.constantFrom("want", "want", "edit", ...Object.keys(ACTIONS)),
  fc.constantFrom(..."ABCD"),
  fc.constantFrom("x", "y", "z", "xy"),
);
const histories = fc
  .array(step, { minLength: 10, maxLength: 60, size: "max" })
  .map((steps) => [["want", "A", "x"], ...steps]);

/** What a store would hold after these steps. */
function storeAfter(steps) {
  const agents = team();
  for (const [action, ...rest] of steps) ACTIONS[action](agents, ...rest);
  return storeOf(agents.board.entries, agents.board.changed);
}

function storeOf(unnumbered, records) {
  const entries = [];
  for (const [index, each] of unnumbered.entries()) {
    const entry = { ...each, seq: index + 1 };
    entries.push({ ...entry, hash: hashOf(entries.at(-1)?.hash ?? null, entry) });
  }
  const intents = records.map((record) => ({ id: record.id, state: record.state, record }));
  return stored({ entries, intents, head: entries.at(-1) ?? null });
}

function audit({ entries, intents, head }) {
  const auditor = new LogAuditor();
  for (let start = 0; start < entries.length; start += 7)
    auditor.readEntries(entries.slice(start, start + 7));
  auditor.readIntents(intents);
  return auditor.finish(head);
}

const MUTATIONS = {
  ...Object.fromEntries(
    FIELDS.map((field) => [
      `change ${field}`,
      ({ entries }, at) => Object.assign(entries[at], { [field]: entries[at][field] + 1 }),
    ]),
  ),
  "change and hash again": ({ entries }, at) => {
    entries[at].message += ".";
    entries[at].hash = hashOf(entries[at - 1]?.hash ?? null, entries[at]);
  },
  delete: ({ entries }, at) => entries.splice(at, 1),
  repeat: ({ entries }, at) => entries.splice(at, 0, entries[at]),
  "cut off": ({ entries }, at) => entries.splice(at),
  swap: ({ entries }, at) => {
    const [a, b] = [entries[at], entries.at(at - 1)];
    [a.seq, b.seq] = [b.seq, a.seq];
    entries.sort((one, other) => one.seq - other.seq);
  },
  append: (store) => Object.assign(store, { entries: storeOf([...store.entries, store.head], []).entries }),
  "lose the head": (store) => Object.assign(store, { head: null }),
  "lose an intent": ({ intents }, at) => intents.splice(at % intents.length, 1),
  "add an intent": ({ intents }) =>
    intents.push({ ...intents[0], id: "Z", record: { ...intents[0].record, id: "Z" } }),
  "change a state": ({ intents: [first] }) =>
    Object.assign(first, { state: first.state === "held" ? "active" : "held" }),
  "change a record's state": ({ intents: [{ record }] }) =>
    Object.assign(record, { state: record.state === "held" ? "active" : "held" }),
  "change a plan": ({ intents }, at) => intents[at % intents.length].record.plan.steps.push("More"),
};

test("the log of any history is sound, and after any one mutation it is not", () => {
  const property = fc.property(histories, fc.nat(), (steps, position) => {
    const store = storeAfter(steps);
    const { entries, intents, head } = store;
    expect(audit(store)).toEqual({
      entries: entries.length,
      intents: intents.length,
      head: head.hash,
      problems: [],
    });
    for (const [name, mutate] of Object.entries(MUTATIONS)) {
      const copy = stored(store);
      mutate(copy, position % entries.length);
      expect(audit(copy).problems, name).not.toEqual([]);
    }
  });
  fc.assert(property, { seed: 8, numRuns: 120 });
});

test("a hash survives a trip through JSON, and tells apart text that UTF-8 would not", () => {
  const details = fc.dictionary(fc.string(), fc.anything({ stringUnit: "binary" }));
  const property = fc.property(details, (detail) => {
    const reordered = Object.fromEntries(Object.entries(stored(detail)).reverse());
    expect(hashOf(null, { ...ENTRY, detail: reordered })).toBe(hashOf(null, { ...ENTRY, detail }));
  });
  fc.assert(property, { seed: 8 });
  const messages = ["", "\0", "\ud800", "\udc00", "\ufffd"];
  expect(new Set(messages.map((message) => hashOf(null, { ...ENTRY, message }))).size).toBe(messages.length);
});

test("a plan counts once it is granted, and one that changes nothing may leave the earlier in place", () => {
  const [first, refused, question] = [
    { summary: "First" },
    { summary: "Refused" },
    { summary: "Ask", changes: [] },
  ];
  const entries = [
    [first, "continue"],
    [refused, "refuse"],
    [question, "continue"],
  ].flatMap(([plan, event]) => [
    { ...ENTRY, event: "submit", state: "pending", detail: { plan } },
    { ...ENTRY, event, state: "active" },
  ]);
  const problemsWith = (plan) => audit(storeOf(entries, [{ id: "a", state: "active", plan }])).problems;
  expect([first, question, refused].map(problemsWith)).toEqual([
    [],
    [],
    ["Intent a is stored with a plan that the log does not give it."],
  ]);
});

test("problems are bounded in number, and a cut-off tail is named however many there are", () => {
  const store = storeOf(Array(500).fill(ENTRY), []);
  const { problems } = audit({
    ...store,
    entries: store.entries.slice(0, 400).map((entry) => ({ ...entry, at: 1 })),
  });
  expect(problems.slice(50)).toEqual([
    "Entries 401 to 500 are missing from the end.",
    "Further problems, not listed: 351.",
  ]);
});
