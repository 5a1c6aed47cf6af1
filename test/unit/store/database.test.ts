import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { runSpecsOf } from "../../../src/harness/spec.ts";
import { conceptStore } from "../../../src/master/sqlite/concept-store.ts";
import { sqliteCoordinationStore } from "../../../src/master/sqlite/coordination-store.ts";
import { EventStore } from "../../../src/memory/sqlite/event-store.ts";
import { NoteStore } from "../../../src/memory/sqlite/note-store.ts";
import { ThreadStore } from "../../../src/memory/sqlite/thread-store.ts";
import { openDatabase } from "../../../src/store/database.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import { SessionStore } from "../../../src/store/session-store.ts";
import { loadSqlite } from "../../../src/store/sqlite.ts";
import { newSandbox } from "../../support/acting.ts";
import { PROJECT } from "../../support/sandbox.mjs";

/** Opens a database as the release with this format left it. */
function openStored(format, thenSql = "") {
  const path = newSandbox({ git: false }).path("tether.db");
  // A dump writes its search indexes straight into the schema.
  new (loadSqlite())(path)
    .unsafeMode(true)
    .exec(readFileSync(`${PROJECT}/fixtures/database/format-${format}.sql`, "utf8"))
    .exec(thenSql)
    .close();
  const database = openDatabase(path);
  onTestFinished(() => database.close());
  return { database, store: sqliteCoordinationStore(database) };
}

test.each(MIGRATIONS.map((_, index) => index + 1))("a database of format %i opens whole", async (format) => {
  const { database, store } = openStored(format);
  const intents = await store.intents({ countedOnly: false });
  expect(intents.map(({ state, plan }) => `${state}: ${plan.summary}`)).toEqual([
    `${format === 1 ? "closed" : "unmerged"}: Rewrite src/auth.js`,
    "active: Format src/auth.js",
    "held: Lint src/auth.js",
  ]);
  expect(intents[1].handoffs).toMatchObject([{ intent: intents[0].id, changedFiles: ["src/auth.js"] }]);
  expect(intents[2].request.conflicts).toMatchObject([{ intent: intents[1].id }]);
  expect(await store.log({ limit: 100 })).toHaveLength(8);
  expect(await store.verifyLog()).toMatchObject({ entries: 8, intents: 3, problems: [] });
  expect(database.pragma("user_version", { simple: true })).toBe(MIGRATIONS.length);
});

test("no migration loses an index or a trigger with a table that it rebuilds", () => {
  const made = MIGRATIONS.join("\n").matchAll(/CREATE (?:INDEX|TRIGGER) (\w+)/g);
  const kept = openStored(1).database.prepare("SELECT name FROM sqlite_schema").pluck().all();
  expect(kept).toEqual(expect.arrayContaining(["log_of_holds", ...[...made].map(([, name]) => name)]));
});

test("format 2 keeps unmerged work, and the concepts that were added", async () => {
  const { database, store } = openStored(2);
  const [finished] = await store.intents({ countedOnly: true });
  expect(finished).toMatchObject({
    unmerged: [{ branch: "main", files: ["src/auth.js"] }],
    footprints: [{ claims: [{ symbol: "signIn", seen: true }] }],
  });
  expect(conceptStore(database).all()).toEqual([{ name: "sessions", targets: ["src/store.js"] }]);
});

test("format 3 keeps sessions, threads, traces, and a search index that works", () => {
  const { database } = openStored(3);
  const sessions = new SessionStore(database);
  const [waiting] = sessions.unfinished();
  expect(waiting).toMatchObject({ state: "WAITING_INPUT", result: "Which store?" });
  expect(runSpecsOf(waiting)).toMatchObject([{ model: "openai/small", gates: ["true"] }]);
  expect(sessions.turns.of(waiting.id).map(({ toolCmd }) => toolCmd)).toContain("bash cat src/store.js");
  expect(new EventStore(database).of(waiting.id)[0].body).toEqual({
    type: "prompt",
    text: "Describe the store",
  });
  expect(new ThreadStore(database).list().map(({ objective }) => objective)).toContain("Rewrite src/auth.js");
  expect(new NoteStore(database).search("test command", { project: true })[0].text).toBe("npm run unit");
});

test("a state or a plan that an earlier release did not log is logged by the upgrade", async () => {
  const { store } = openStored(
    3,
    `UPDATE intents SET state = 'active', record = json_set(record, '$.state', 'active') WHERE state = 'unmerged';
     UPDATE intents SET record = json_set(record, '$.plan.summary', 'Other') WHERE state = 'held'`,
  );
  expect(await store.log({ limit: 2 })).toMatchObject([
    { seq: 9, event: "upgrade", state: "active" },
    { seq: 10, event: "upgrade", state: "held", detail: { plan: { summary: "Other" } } },
  ]);
  expect((await store.verifyLog()).problems).toEqual([]);
});

/** Logs something about the active intent that leaves it as it is. */
function note(store, text, times = 1) {
  return store.transact(undefined, (intents) => {
    const { id, state } = intents.find((intent) => intent.state === "active");
    const words = { who: text, message: text, detail: { [text]: text } };
    return {
      changed: [],
      entries: Array(times).fill({ at: 1, intent: id, event: "idle", actor: "user", state, ...words }),
    };
  });
}

test("odd text is chained as it is stored", async () => {
  const { store } = openStored(4);
  for (const text of ["", "a\0b", "\ud800", "\udc00 \u{1f600}", "\ufeffa"]) await note(store, text);
  expect(await store.verifyLog()).toMatchObject({ entries: 13, problems: [] });
});

test("an audit sees one moment, while transactions go on", async () => {
  const { store } = openStored(4);
  await note(store, "before", 1000);
  const auditing = store.verifyLog();
  await note(store, "meanwhile");
  expect(await auditing).toMatchObject({ entries: 1008, problems: [] });
  expect(await store.verifyLog()).toMatchObject({ entries: 1009, problems: [] });
});

test.each([
  ["DROP TRIGGER log_is_not_deleted; DELETE FROM log WHERE seq = 8", "Entry 8 is missing."],
  [
    "INSERT INTO log SELECT 9, at, intent, event, actor, state, message, detail, who, '' FROM log WHERE seq = 8",
    expect.stringContaining("Entry 9 does not match its hash"),
  ],
])("later entries do not hide a tail that was tampered with: %s", async (sql, problem) => {
  const { store } = openStored(4, sql);
  await note(store, "later");
  expect((await store.verifyLog()).problems).toContainEqual(problem);
});

test("commits are durable, and the log cannot be rewritten", () => {
  const { database } = openStored(1);
  expect(database.pragma("synchronous", { simple: true })).toBe(2);
  expect(() => database.exec("DELETE FROM log")).toThrow("append-only");
  expect(() => database.exec("UPDATE log SET actor = 'user'")).toThrow("append-only");
});

test("a transaction that fails half way saves nothing", async () => {
  const { store } = openStored(1);
  const before = await store.intents({ countedOnly: false });
  const orphan = {
    at: 0,
    intent: "nobody",
    event: "hold",
    actor: "master",
    who: null,
    state: "held",
    message: "",
    detail: {},
  };
  const failing = store.transact(undefined, (live) => ({
    changed: live.map((intent) => ({ ...intent, state: "closed" })),
    entries: [orphan],
  }));
  await expect(failing).rejects.toThrow();
  expect(await store.intents({ countedOnly: false })).toEqual(before);
});

test("a damaged file is refused with advice, and left as it is", () => {
  const sandbox = newSandbox({ git: false });
  const content = "These are somebody's notes, and no database at all.";
  expect(() => openDatabase(sandbox.write("tether.db", content))).toThrow(/damaged.*Move it aside/);
  expect(sandbox.read("tether.db")).toBe(content);
});
