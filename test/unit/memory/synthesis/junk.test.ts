import { expect, test } from "vitest";
import { rememberEach } from "../../../support/scripted-synthesis.ts";
import { EDIT, finding, newSynthesis, prompt, reply } from "../../../support/synthesis.ts";

const RULE = "Integration tests need Postgres running on port 5433, started with make db-up.";
const MOVED = "Integration tests need Postgres running on port 6000, started with make db-up.";
const RETELLINGS = [
  "The integration tests require Postgres on port 5433; start it with make db-up.",
  "Run make db-up to start Postgres on port 5433 before integration tests.",
  "Postgres must be running on 5433 for the integration tests (make db-up).",
  "For integration testing, Postgres listens on port 5433 and is launched by make db-up.",
  "make db-up starts the Postgres instance that integration tests use, on port 5433.",
  "Integration tests depend on a local Postgres at port 5433. Use make db-up.",
  "Remember to start Postgres (port 5433) via make db-up when running integration tests.",
  "In this project the integration suite expects Postgres on port 5433, brought up by make db-up.",
  "Without Postgres on port 5433 the integration tests fail, so run make db-up first.",
  "Start the test Postgres, port 5433, using make db-up ahead of any integration run.",
];

/** The provider observes whatever was said last. */
const observe = ({ traces }) => {
  const { id, text } = traces.findLast(({ type }) => type !== "tool");
  return [finding(text, { traces: ["t1", id] })];
};
const revising = ({ observations: [{ id, ...words }] }) => [{ ...words, revises: "m1", observations: [id] }];

/** A project that has learnt the rule. `later` consolidates once there is a related memory. */
async function knowingRule(later = rememberEach) {
  const consolidate = (data) => (data.memories.length > 0 ? later(data) : rememberEach(data));
  const synthesis = await newSynthesis({ observe, consolidate });
  await synthesis.run(synthesis.session([prompt(RULE), EDIT]));
  return { ...synthesis, rule: synthesis.memories()[0] };
}

test.each([
  ["a memory that they were shown", true],
  ["a memory that they were not shown", false],
])("ten sessions that retell %s add nothing", async (_, isShown) => {
  const { provider, store, session, run, rule } = await knowingRule();
  const before = store.list();
  for (const words of RETELLINGS) {
    const asked = prompt("What do the integration tests require before a local run?");
    await run(session([asked, EDIT, reply(words)], { shown: isShown ? [rule] : [] }));
  }
  expect(store.list()).toEqual(before);
  expect(provider.requests).toHaveLength(2 + RETELLINGS.length);
});

test("nor do ten that retell a note that is no memory, even if their prompts share words with it", async () => {
  const { provider, store, session, run } = await newSynthesis({ observe });
  for (const words of RETELLINGS) {
    const asked = prompt("Fix the local suite first, before you touch whatever else we require.");
    await run(session([asked, EDIT, reply(words)], { shown: [{ id: "pin", text: RULE }] }));
  }
  expect(store.list()).toEqual([]);
  expect(provider.requests).toHaveLength(RETELLINGS.length);
});

test.each([
  ["a number", MOVED, revising],
  ["a negation", "Integration tests do not need Postgres running on port 5433.", revising],
  ["a name", RULE.replace("Postgres", "MariaDB"), revising],
  ["a number, which the provider takes for a new memory", MOVED, rememberEach],
])("the user's change of %s revises the memory, which keeps its history", async (_, words, later) => {
  const { session, run, rule, memories } = await knowingRule(later);
  await run(session([prompt(words), EDIT], { shown: [rule] }));
  expect(memories()).toMatchObject([{ id: rule.id, text: words, createdAt: rule.createdAt }]);
  expect(memories()[0].observations).toHaveLength(2);
  expect(memories()[0].traces).toHaveLength(2);
});

test("what was forgotten is not learnt again", async () => {
  const { store, session, run, rule } = await knowingRule();
  store.forget(rule.id);
  await run(session([prompt(RETELLINGS[0]), EDIT]));
  expect(store.list()).toEqual([]);
});

test.each([
  ["forgotten", (store, rule) => store.forget(rule.id), []],
  ["corrected", (store, rule) => store.correct(rule, { title: "Mine", text: "Ask Ann." }), ["Ask Ann."]],
  ["revised", (store, rule) => store.save({ ...rule, text: "Newer.", updatedAt: 9e12 }), ["Newer."]],
])("a memory that is %s during the call is not overwritten", async (_, change, left) => {
  const { provider, store, session, run, rule, memories } = await knowingRule((data) => {
    change(store, rule);
    return revising(data);
  });
  await run(session([prompt(MOVED), EDIT]));
  expect(provider.requests).toHaveLength(4);
  expect(memories().map(({ text }) => text)).toEqual(left);
});

test("a provider that says too much is cut short", async () => {
  const wordy = (index) => Array.from({ length: 400 }, (_, word) => `w${index}x${word}`).join(" ");
  const { session, run, observations, memories } = await newSynthesis({
    observe: () => Array.from({ length: 50 }, (_, index) => finding(wordy(index), { title: wordy(index) })),
    consolidate: (data) =>
      Array.from({ length: 50 }, (_, index) => ({ ...rememberEach(data)[0], text: wordy(index) })),
  });
  await run(session([prompt(RULE), EDIT]));
  for (const stored of [observations(), memories()])
    expect(stored.map(({ title, text }) => [title.length, text.length])).toEqual(Array(5).fill([100, 600]));
});
