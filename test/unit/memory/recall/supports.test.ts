import { expect, test } from "vitest";
import { openRulebook } from "../../../../src/harness/retro/rulebook.ts";
import { rank } from "../../../../src/memory/recall/ranking.ts";
import { RecallStore } from "../../../../src/memory/sqlite/recall-store.ts";
import { openRecall, refs, whyNot } from "../../../support/recall.ts";

const INVOICES = "Fix the rounding of invoice totals";
const CENTS = ["Invoice totals", "Rounding is done once, in cents."];
const RESULT = "Used banker's method, in cents.";
const WORDS = "alder birch cedar elm fir hazel larch maple".split(" ");

async function threePins() {
  const recall = await openRecall({ git: false });
  recall.pin("test_cmd", "npx vitest run");
  recall.pin("deploy", "make ship, from the release branch");
  recall.pin("gotcha", "The staging database is wiped every night");
  return recall;
}

test("a prompt that is read as its thread's objective still gets the pin that it names", async () => {
  const { ask, thread } = await threePins();
  thread("t1", "Bill in euros");
  const context = await ask("run the tests");
  expect(refs(context)).toEqual(["t1", "test_cmd"]);
  expect(context.items[1].why).toMatch(/^It shares .*test.* with the prompt\.$/);
  expect(refs(await ask("continue"))).toEqual(["t1"]);
});

test("of three pins, the related one is sent, and an unrelated prompt gets nothing", async () => {
  const { ask } = await threePins();
  expect(refs(await ask("How do I run the tests?"))).toEqual(["test_cmd"]);
  expect(refs(await ask("Deploy the new pricing page for the spring campaign"))).toEqual(["deploy"]);
  expect(refs(await ask("why is the staging db empty?"))).toEqual(["gotcha"]);
  for (const prompt of [
    "What is the capital of Peru?",
    "Write a poem about a ship at sea",
    "make it run",
    "?",
  ]) {
    expect(await ask(prompt)).toMatchObject({ text: "", items: [] });
  }
});

test.each(["testCmd", "how-to-test"])("the pin %s is named by a prompt about tests", async (key) => {
  const { pin, ask } = await openRecall({ git: false });
  pin(key, "npx vitest run");
  pin("it", "needs a test licence");
  expect(refs(await ask("Add a test for the tokenizer"))).toEqual([key]);
});

test("outputs and sessions' pins never come back, nor does what was removed", async () => {
  const { database, notes, session, remember, ask } = await openRecall({ git: false });
  session("s1");
  notes.keep({ kind: "output", sessionId: "s1", step: 1, key: INVOICES, text: RESULT });
  notes.pin("s1", "invoice_totals", "rounding in cents");
  remember("cents", "Zebra", "Quagga");
  remember("cents", ...CENTS);
  expect(refs(await ask(INVOICES))).toEqual(["cents"]);
  notes.remove("memory", "cents");
  notes.dropPins("s1");
  expect(await ask(INVOICES)).toEqual({ text: "", items: [], omitted: [] });
  expect(database.prepare("SELECT term FROM recall_vocabulary").all()).toEqual([]);
  expect(
    Buffer.concat(database.prepare("SELECT block FROM recall_terms_data").pluck().all()).includes("quagga"),
  ).toBe(false);
});

test("a session gets neither its own notes nor its pipeline's", async () => {
  const { session, summary, remember, ask } = await openRecall({ git: false });
  session("pipeline");
  summary("stage1", INVOICES, RESULT, { rootId: "pipeline" });
  session("mine");
  remember("cents", ...CENTS, { sessionId: "mine" });
  expect(refs(await ask(INVOICES)).toSorted()).toEqual(["cents", "stage1"]);
  expect(refs(await ask(INVOICES, { sessionId: "mine" }))).toEqual(["stage1"]);
  expect(refs(await ask(INVOICES, { sessionId: "stage2", rootId: "pipeline" }))).toEqual(["cents"]);
});

test("a summary is left out if it is empty talk, of a live session or of a dropped thread", async () => {
  const { summary, thread, episode, ask } = await openRecall({ git: false });
  summary("terse", INVOICES, "Done.");
  summary("echo", INVOICES, "I have successfully fixed the rounding of the invoice totals. All tests pass.");
  summary("live", INVOICES, RESULT, { state: "RUNNING" });
  summary("dropped", INVOICES, RESULT);
  thread("t1", INVOICES, { state: "dropped" });
  episode("dropped", "t1");
  summary("killed", INVOICES, RESULT, { state: "RUNNING", owner: { pid: process.pid, started: "another" } });
  const context = await ask(INVOICES);
  expect(refs(context)).toEqual(["killed"]);
  expect(["terse", "echo", "live", "dropped"].map((ref) => whyNot(context, ref))).toEqual(
    ["next to nothing", "next to nothing", "still at work", "dropped"].map((why) =>
      expect.stringContaining(why),
    ),
  );
});

test("a memory stands for its observations, and for what says the same", async () => {
  const { remember, notes, ask } = await openRecall({ git: false });
  remember("seen", "Rounding of invoice totals", "A test failed by one penny.", { layer: "observation" });
  expect(refs(await ask(INVOICES))).toEqual(["seen"]);
  remember("older", "Invoice totals", "The rounding is done once, in cents!");
  remember("cents", ...CENTS, { observations: ["seen"] });
  notes.remove("memory", "older");
  expect(refs(await ask(INVOICES))).toEqual(["cents"]);
  remember("newer", "Invoice totals", "Rounding is done in cents, once.");
  const context = await ask(INVOICES);
  expect(refs(context)).toEqual(["newer"]);
  expect(whyNot(context, "cents")).toContain("repeats");
});

test("five related notes are sent at most, and the five latest of retro's rules with any prompt", async () => {
  const recall = await threePins();
  const rules = WORDS.map((word) => `Never fell the ${word}.`);
  openRulebook(recall, { kind: "wrap" }).add(rules);
  for (const word of WORDS) recall.remember(word, "Invoice rounding", `${word} totals`);
  const unrelated = await recall.ask("What is the capital of Peru?");
  expect(unrelated.items.map(({ text }) => text.split(": ")[1])).toEqual(rules.slice(-5).reverse());
  expect(refs(await recall.ask(INVOICES))).toEqual([...WORDS.slice(-5).reverse(), ...refs(unrelated)]);
  expect((await recall.ask("fell the alder")).items[0].text).toContain(rules[0]);
});

test("a rule is still sent after a hundred later pins", async () => {
  const recall = await openRecall({ git: false });
  openRulebook(recall, { kind: "wrap" }).add(["Never fell the alder."]);
  for (let count = 0; count < 100; count++) recall.pin(`fact${count}`, `Value ${count}`);
  expect((await recall.ask("What is the capital of Peru?")).text).toContain("Never fell the alder.");
});

test("what hurt ranks lower, and the user's word outweighs any number of outcomes", async () => {
  const { remember, episode, episodes, ask } = await openRecall({ git: false });
  for (const word of ["alder", "birch", "cedar"]) remember(word, "Invoice rounding", `${word} totals`);
  const label = (ref, effect, basis) => {
    const id = episode("s1");
    episodes.show(id, [{ kind: "memory", ref, text: "" }], 1);
    episodes.close(id, { outcome: "failed", reason: "", at: 2 }, { effect, basis });
  };
  expect(refs(await ask(INVOICES))).toEqual(["cedar", "birch", "alder"]);
  for (let time = 0; time < 20; time++) label("cedar", "hurt", "outcome");
  expect(refs(await ask(INVOICES))).toEqual(["birch", "alder", "cedar"]);
  label("birch", "hurt", "feedback");
  for (let time = 0; time < 20; time++) label("birch", "helped", "evidence");
  expect(refs(await ask(INVOICES))).toEqual(["alder", "cedar", "birch"]);
  label("cedar", "helped", "feedback");
  expect(refs(await ask(INVOICES))).toEqual(["cedar", "alder", "birch"]);
});

test("the best match leads, and the next places go to the files with most votes, in turn", () => {
  const scores = [
    ["lone.js", 1],
    ["odd.js", 0.9],
    ["a.js", 0.8],
    ["a.js", 0.8],
    ["a.js", 0.8],
    ["b.js", 0.7],
    ["b.js", 0.7],
  ];
  const ranked = rank(scores.map(([file, score], id) => ({ note: { id, files: [file] }, score })));
  expect(ranked.slice(0, 4).map(({ note }) => note.files[0])).toEqual(["lone.js", "a.js", "b.js", "odd.js"]);
});

test("an old note is found under thousands that share the prompt's common words", async () => {
  const { database, notes, remember, ask } = await openRecall({ git: false });
  remember("cents", ...CENTS);
  database.transaction(() => {
    for (let n = 0; n < 2600; n++)
      notes.put({ kind: "memory", id: `m${n}`, key: "Fix totals", text: `n${n}`, files: [] });
  })();
  expect(new RecallStore(database).size()).toBe(2601);
  expect(refs(await ask(INVOICES))).toEqual(["cents"]);
});
