import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { excerpt } from "../../../../src/core/excerpt.ts";
import { planSchema } from "../../../../src/intents/plan.ts";
import { EventStore } from "../../../../src/memory/sqlite/event-store.ts";
import { Journal } from "../../../../src/session/journal/journal.ts";
import { MOST_OPEN_STEPS } from "../../../../src/session/journal/steps.ts";
import { openDatabase } from "../../../../src/store/database.ts";
import { SessionStore } from "../../../../src/store/session-store.ts";

const DONE = { state: "COMPLETED", text: "" };
const GATE = { command: "npm test", outcome: "failed", exitCode: 1, output: "1 failing", durationMs: 5 };

function newFolder() {
  const stateFolder = mkdtempSync(join(tmpdir(), "tether-journal-"));
  onTestFinished(() => rmSync(stateFolder, { recursive: true }));
  return stateFolder;
}

function journalIn(stateFolder, id = "s") {
  const warnings = [];
  const log = { warn: (...details) => warnings.push(details.at(-1)) };
  const journal = new Journal({
    workspace: { stateFolder, worktree: "/repo" },
    id,
    agent: "a",
    cwd: "/repo",
    settings: { synthesis: { mode: "off" } },
    log,
  });
  journal.begin();
  return { journal, warnings };
}

function newJournal() {
  const folder = newFolder();
  const database = openDatabase(join(folder, "tether.db"));
  onTestFinished(() => database.close());
  const store = new SessionStore(database);
  return { ...journalIn(folder), folder, database, store, turns: () => store.turns.of("s") };
}

function useFakeClock() {
  vi.useFakeTimers({ now: 1_000_000 });
  onTestFinished(() => vi.useRealTimers());
}

const reply = (id, fromSubagent = false) => ({ id, fromSubagent });
const shell = (at, id, callId, command = "ls") => ({
  at,
  kind: "call",
  reply: reply(id),
  callId,
  action: { kind: "shell", command },
});
const result = (at, callId, output = "") => ({ at, kind: "result", callId, outcome: "ok", output });
const words = (at, from, text) => ({ at, kind: "text", reply: from, text });
const usage = (at, from, inputTokens, outputTokens, model) => ({
  at,
  kind: "usage",
  reply: from,
  inputTokens,
  outputTokens,
  model,
});

test("a prompt and a plan are stored at once, and a call without waiting for its place among the steps", () => {
  useFakeClock();
  const { journal, database, store, warnings } = newJournal();
  const events = () => new EventStore(database).of("s").map(({ body }) => body);
  journal.record({ at: Date.now(), kind: "prompt", text: "Write the guide" });
  journal.memory.hear("Write the guide");
  expect([store.get("s").goal, events()]).toMatchObject(["Write the guide", [{ type: "prompt" }]]);
  const plan = planSchema.parse({ summary: "Write it", steps: ["Draft it"] });
  journal.memory.accept([plan], { intentId: "i", branch: "main", worktree: "/repo" });
  expect(events()).toMatchObject([{ type: "prompt" }, { type: "plan" }]);

  journal.record(shell(Date.now(), "r", "c", "make guide"));
  journal.record(result(Date.now(), "c"));
  vi.advanceTimersByTime(50);
  expect(events().at(-1)).toMatchObject({ shell: "make guide", modified: [] });
  journal.memory.wrote("i", [{ path: "ship.md", was: null }], "make guide");
  journal.end(DONE);
  expect(events().slice(2)).toMatchObject([{ shell: "make guide", modified: ["ship.md"] }]);
  expect(database.prepare("SELECT path FROM file_accesses").pluck().all()).toEqual(["ship.md"]);
  expect(warnings).toEqual([]);
});

test("a gate and a reply are captured after a result that is heard of late, and before what follows them", () => {
  useFakeClock();
  const { journal, database } = newJournal();
  const runCall = (at, id) => {
    journal.record(shell(at, id, id));
    journal.record(result(at, id));
    vi.advanceTimersByTime(100);
  };
  journal.gatesRan([GATE], null, undefined);
  vi.advanceTimersByTime(100);
  runCall(Date.now() - 200, "before");
  runCall(Date.now(), "after");
  journal.turnEnded("Mended.");
  journal.memory.hear("Now the docs");
  journal.end(DONE);
  const types = new EventStore(database).of("s").map(({ body }) => body.type);
  expect(types).toEqual(["tool", "gate", "tool", "reply", "prompt"]);
});

test("a failed gate and a turn's end stand after the calls that the transcript tells of later", () => {
  useFakeClock();
  const { journal, store, turns } = newJournal();
  journal.gatesRan([GATE], "tree1", "Mend it");
  vi.advanceTimersByTime(1000);
  for (const event of [shell(10, "r1", "c"), result(25, "c"), words(30, reply("r2"), "All good")])
    journal.record(event);
  vi.advanceTimersByTime(5000);
  journal.gatesRan([{ ...GATE, outcome: "passed" }], "tree2", undefined);
  journal.turnEnded("Mended");
  journal.record(words(Date.now() - 5, reply("r3"), "Mended"));
  journal.end(DONE);

  expect(turns()).toMatchObject([
    { eventType: "ok", toolCmd: "bash ls", durationMs: 15 },
    { eventType: "gate_fail", toolCmd: "done", text: "All good", output: "Mend it" },
    { eventType: "completed", toolCmd: "done", text: "Mended", output: "" },
  ]);
  expect(store.turns.evidenceOf("s")).toMatchObject([
    { step: 2, tree: "tree1" },
    { step: 3, outcome: "passed" },
  ]);
  expect(store.get("s")).toMatchObject({ state: "COMPLETED", result: "Mended" });
});

test("a turn whose gates never passed is not completed, and one that waits on a background task needs no correction", () => {
  useFakeClock();
  const { journal, store, turns } = newJournal();
  const prompt = (text) => journal.record({ at: Date.now(), kind: "prompt", text });
  prompt("Mend it");
  journal.gatesRan([GATE], null, undefined);
  journal.turnEnded("It works");
  prompt("It does not");
  journal.record({ at: Date.now(), kind: "paused", lastMessage: "The server is up" });
  prompt("Thanks");
  journal.end(DONE);
  expect(turns()).toMatchObject([{ eventType: "gate_fail", output: "1 failing" }]);
  expect(store.turns.messagesOf("s").map(({ kind }) => kind)).toEqual(["prompt", "correction", "prompt"]);
  expect(store.get("s")).toMatchObject({ goal: "Mend it", result: "The server is up" });
});

test("an agent that exits with a task still in the background has completed", () => {
  const { journal, turns } = newJournal();
  journal.record(words(1, reply("r"), "The server is up"));
  journal.record({ at: 2, kind: "paused", lastMessage: "The server is up" });
  journal.end(DONE);
  expect(turns()).toMatchObject([{ eventType: "completed", text: "The server is up" }]);
});

test("a subagent's last words have a step of their own, and its model is not the session's", () => {
  const { journal, store, turns } = newJournal();
  journal.record(usage(1, reply("r1"), 5, 1, "large"));
  journal.record(usage(2, reply("r2", true), 7, 2, "small"));
  journal.turnEnded("Over");
  journal.end(DONE);
  expect(turns().map(({ eventType, inputTokens }) => `${eventType} ${inputTokens}`)).toEqual([
    "ok 5",
    "ok 7",
    "completed 0",
  ]);
  expect(store.get("s").model).toBe("large");
});

test("however events are repeated, delayed and split into batches, each call and token counts once", () => {
  useFakeClock();
  const { folder, store } = newJournal();
  const replies = fc.array(fc.record({ calls: fc.nat(3), input: fc.integer({ min: 1, max: 9999 }) }), {
    maxLength: 6,
  });
  let runs = 0;
  const property = fc.property(replies, fc.infiniteStream(fc.nat(2000)), (script, numbers) => {
    const id = `run${runs++}`;
    const { journal } = journalIn(folder, id);
    const events = script.flatMap(({ calls, input }, r) => [
      usage(1, reply(`r${r}`), input, 1),
      words(1, reply(`r${r}`), "Hello"),
      ...Array.from({ length: calls }, (_, c) => [
        shell(1, `r${r}`, `${r}.${c}`),
        result(1, `${r}.${c}`),
      ]).flat(),
      usage(1, reply(`r${r}`), input, 30),
    ]);
    for (const [index, event] of events.entries()) {
      journal.record(event);
      journal.record(events[numbers.next().value % (index + 1)]);
      vi.advanceTimersByTime(numbers.next().value % 300);
    }
    journal.end(DONE);
    const total = (count) => script.reduce((sum, each) => sum + count(each), 0);
    expect(store.turns.totalsOf(id)).toEqual({
      steps: total(({ calls }) => Math.max(calls, 1)),
      inputTokens: total(({ input }) => input),
      outputTokens: total(() => 30),
    });
    expect(
      store.turns
        .of(id)
        .map(({ text }) => text)
        .join(""),
    ).toBe("Hello".repeat(script.length));
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a call outlasts any number of later steps, and one that never ends is an error", () => {
  const { journal, turns } = newJournal();
  journal.record(shell(1, "first", "slow"));
  journal.record(shell(1, "first", "lost"));
  for (let n = 0; n < MOST_OPEN_STEPS * 2; n++) journal.record(words(2, reply(`r${n}`, true), "Working"));
  journal.record(result(3, "slow", "At last"));
  journal.record(usage(3, reply("first"), 9, 9));
  journal.end(DONE);
  expect(turns().slice(0, 2)).toMatchObject([
    { eventType: "ok", output: "At last", inputTokens: 9 },
    { eventType: "tool_error", output: expect.stringContaining("no result") },
  ]);
});

test.each([
  [{ kind: "replace", paths: ["/repo/src/a.js"] }, "edit replace src/a.js"],
  [{ kind: "patch", paths: ["/repo/my notes.md", "/etc/hosts"] }, "edit patch 'my notes.md' /etc/hosts"],
  [{ kind: "other", tool: "Grep", input: { path: "/repo/src", pattern: "signIn" } }, "Grep signIn"],
  [{ kind: "other", tool: "list", input: { path: "/repo/src" } }, "list src"],
  [{ kind: "other", tool: "todo", input: null }, "todo"],
])("%j reads as %s", (action, toolCmd) => {
  const { journal, turns } = newJournal();
  journal.record({ ...shell(1, "r", "c"), action });
  journal.end(DONE);
  expect(turns()).toMatchObject([{ toolCmd }]);
});

test("no part of a secret is left, wherever a text is cut", () => {
  const secret = `sk-ant-api03-${"Zq7Lm2Xw9".repeat(18)}`;
  // Nothing but secrets, so that every edge halves one, and redaction draws the edges in.
  for (const repeats of [200, 1000]) {
    for (let shift = 0; shift < secret.length; shift += 7) {
      const gap = " ".repeat(shift);
      expect(excerpt(gap + `${secret} `.repeat(repeats) + gap, 4000)).not.toMatch(/Zq|Lm|Xw/);
    }
  }
});

test("a huge text keeps both ends, and says how much is missing", () => {
  expect(excerpt(`start${".".repeat(1_000_000)}end`, 12)).toBe("start.\n[… 999996 characters cut …]\n...end");
});

test("what is recorded while the database is locked is written once it is free, however much it is", () => {
  useFakeClock();
  const { journal, database, store, warnings } = newJournal();
  database.exec("BEGIN IMMEDIATE");
  for (let n = 0; n < 2100; n++) journal.record(words(1, reply(`r${n}`), "Hello"));
  vi.advanceTimersByTime(1000);
  expect(store.find("s")).toBeUndefined();
  database.exec("COMMIT");
  vi.advanceTimersByTime(1000);
  expect(store.turns.totalsOf("s").steps).toBe(2100);
  journal.end(DONE);
  expect(store.get("s").state).toBe("COMPLETED");
  expect([warnings, journal.hasGaps]).toEqual([[], false]);
});

test("a damaged database and an unreadable event are logged, and nothing throws", () => {
  const folder = newFolder();
  writeFileSync(
    join(folder, "tether.db"),
    "This is not a database, though it is long enough to be taken for one.",
  );
  const { journal, warnings } = journalIn(folder);
  journal.record({ at: 1, kind: "call" });
  journal.end(DONE);
  expect(warnings).toEqual([
    "an event was not recorded",
    "cannot write the record",
    "the record is incomplete",
  ]);
  expect(journal.hasGaps).toBe(true);
});
