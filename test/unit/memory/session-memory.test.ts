import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { directWriter } from "../../../src/memory/episodes/memory-writer.ts";
import { SessionMemory } from "../../../src/memory/session-memory.ts";
import { EpisodeStore } from "../../../src/memory/sqlite/episode-store.ts";
import { ThreadStore } from "../../../src/memory/sqlite/thread-store.ts";
import { openDatabase } from "../../../src/store/database.ts";
import { SessionStore } from "../../../src/store/session-store.ts";
import { ownIdentity } from "../../../src/system/processes.ts";

const PLAN = { summary: "Lock accounts", steps: ["Count attempts"] };

function newMemory() {
  const worktree = mkdtempSync(join(tmpdir(), "tether-memory-"));
  const database = openDatabase(join(worktree, "tether.db"));
  const warnings = [];
  onTestFinished(() => {
    database.close();
    rmSync(worktree, { recursive: true });
    expect(warnings).toEqual([]);
  });
  const session = { id: "s", kind: "wrap", agent: "a", state: "RUNNING", goal: "", worktree, cwd: worktree };
  new SessionStore(database).create({ ...session, owner: ownIdentity() });
  const log = { warn: ({ err }) => warnings.push(err) };
  const memory = new SessionMemory({
    writer: directWriter(database, log),
    sessionId: "s",
    workspace: { worktree },
    settings: { contextTokens: 1500, synthesis: { mode: "off" } },
    takesPrompts: true,
    log,
  });
  memory.begin();
  let calls = 0;
  const result = (shell, how) =>
    memory.toolEnded({
      id: `c${++calls}`,
      at: Date.now(),
      cmd: shell,
      shell,
      read: [],
      modified: [],
      output: "why",
      failed: false,
      ...how,
    });
  return {
    memory,
    result,
    run(shell, how) {
      memory.commandBegins(shell);
      result(shell, how);
    },
    prompt(text) {
      memory.movesOn(text);
      memory.hear(text);
      return memory.recall(text);
    },
    accept: (...plans) => memory.accept(plans, { intentId: "i", branch: null, worktree }),
    threads: () => new ThreadStore(database).list(),
    episodes: () => new EpisodeStore(database).ofSession("s"),
  };
}

const FAILS = { failed: true, failedByExit: true };

test("a test left failing closes the episode, even if its result is late; the next is on the same thread, and can mend it", async () => {
  const { memory, prompt, accept, run, result, threads, episodes } = newMemory();
  await prompt("Lock accounts after five tries");
  accept(PLAN);
  memory.commandBegins("npm test");
  memory.turnEnded("Over.");
  const caughtUp = memory.caughtUp().then(threads);
  result("npm test", FAILS);
  const [{ id, failures }] = await caughtUp;
  expect(failures).toMatchObject([{ text: "`npm test` was left failing: why", resolvedAt: null }]);

  await prompt("Mend it");
  run("npm test");
  expect(threads()[0].failures[0].resolvedAt).not.toBeNull();
  expect(episodes()).toMatchObject([
    { threadId: id, reason: "check failing" },
    { threadId: id, endedAt: null },
  ]);
});

test.each([
  ["passed at last", "npm test", {}],
  ["was refused", "npm test", { failed: true }],
  ["ran again behind a pipe", "npm test | tail", {}],
])("a test that failed and then %s closes nothing", async (_name, command, how) => {
  const { memory, prompt, accept, run, threads, episodes } = newMemory();
  await prompt("Lock accounts");
  accept(PLAN);
  run("npm test", FAILS);
  run(command, how);
  run("grep absent file", FAILS);
  memory.turnEnded("Over.");
  expect(threads()[0].failures).toEqual([]);
  expect(episodes()).toMatchObject([{ endedAt: null }]);
});

test("a plan to change nothing starts no thread, and a subagent's plan replaces no step", async () => {
  const { prompt, accept, threads } = newMemory();
  await prompt("Do the tests pass?");
  accept({ summary: "Run the tests", steps: [], changes: [] });
  expect(threads()).toEqual([]);
  await prompt("Lock accounts after five tries");
  accept(PLAN);
  accept(PLAN, { summary: "Write the helper", steps: ["Write it"] });
  await prompt("No, after three");
  expect(threads()).toMatchObject([
    {
      requirements: ["Lock accounts after five tries", "No, after three"],
      steps: [{ text: "Count attempts", state: "open" }],
    },
  ]);
});

test("a new task is not told of the old thread, and the user's standing plan does not become its objective", async () => {
  const { memory, prompt, accept, threads } = newMemory();
  accept(PLAN);
  await prompt("Go ahead");
  memory.wrote("i", [{ path: "a.js", was: null }]);
  memory.turnEnded("Over.");
  expect(await prompt("New task: export invoices")).toBe("");
  accept(PLAN, { summary: "Export invoices", steps: [] });
  memory.wrote("i", [{ path: "b.js", was: null }]);
  expect(
    threads()
      .map(({ objective, files }) => [objective, ...files])
      .sort(),
  ).toEqual([
    ["Export invoices", "b.js"],
    ["Lock accounts", "a.js"],
  ]);
});

const gateThat = (outcome) => [
  { command: "sh check.sh", outcome, exitCode: outcome === "passed" ? 0 : 1, output: "", durationMs: 1 },
];

async function afterFailedWork() {
  const session = newMemory();
  await session.prompt("Lock accounts");
  session.accept(PLAN);
  session.memory.gatesRan(gateThat("failed"), null);
  session.memory.turnEnded("The counter resets on restart, so store it.");
  session.memory.turnEnded("Sorry, the gate still fails.");
  session.memory.leaveConversation();
  return session;
}

test("finishing failed work keeps its thread and its steps, and hears the last reply that said something", async () => {
  const { memory, prompt, accept, threads } = await afterFailedWork();
  expect(await prompt("Finish the counting")).toMatch(/earlier: The counter resets.*\n.*Sorry/);
  accept({ summary: "Finish the counting", steps: [] });
  memory.gatesRan(gateThat("passed"), null);
  expect(threads()).toMatchObject([
    {
      requirements: ["Finish the counting"],
      steps: [{ state: "open" }],
      failures: [{ resolvedAt: expect.any(Number) }],
    },
  ]);
});

test.each([
  [null, expect.any(Number)],
  ["other", null],
])("other work's passing gate mends a thread only on its own branch: %s", async (branch, resolvedAt) => {
  const { memory, prompt, threads } = await afterFailedWork();
  const [{ id, worktree }] = threads();
  await prompt("Export invoices");
  memory.accept([{ summary: "Export invoices", steps: [] }], { intentId: "j", branch, worktree });
  memory.gatesRan(gateThat("passed"), null);
  expect(threads()).toHaveLength(2);
  expect(threads().find((thread) => thread.id === id).failures).toMatchObject([{ resolvedAt }]);
});
