import { copyFileSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { runSpecsOf } from "../../../src/harness/spec.ts";
import { conceptStore } from "../../../src/master/sqlite/concept-store.ts";
import { sqliteCoordinationStore } from "../../../src/master/sqlite/coordination-store.ts";
import { EventStore } from "../../../src/memory/sqlite/event-store.ts";
import { NoteStore } from "../../../src/memory/sqlite/note-store.ts";
import { ThreadStore } from "../../../src/memory/sqlite/thread-store.ts";
import { CURRENT_FORMAT, openDatabase, verifyDatabase } from "../../../src/store/database.ts";
import { FIRST_FORMAT, FIRST_SCHEMA } from "../../../src/store/migrations.ts";
import { SessionStore } from "../../../src/store/session-store.ts";
import { loadSqlite } from "../../../src/store/sqlite.ts";
import { newSandbox } from "../../support/acting.ts";
import { PROJECT } from "../../support/sandbox.mjs";

const fixture = (name) => readFileSync(`${PROJECT}/fixtures/database/${name}.sql`, "utf8");
const newPath = () => newSandbox({ git: false }).path("tether.db");
const FORMATS = Array.from({ length: CURRENT_FORMAT - FIRST_FORMAT + 1 }, (_, index) => FIRST_FORMAT + index);

/** Writes a database file by running this SQL. */
function fileOf(...scripts) {
  const path = newPath();
  // A dump writes its search indexes straight into the schema.
  new (loadSqlite())(path).unsafeMode(true).exec(scripts.join(";\n")).close();
  return path;
}

function open(path) {
  const database = openDatabase(path);
  onTestFinished(() => database.close());
  return { database, store: sqliteCoordinationStore(database) };
}

/** Opens a database as the release with this format left it. */
const openStored = (format, thenSql = "") => open(fileOf(fixture(`format-${format}`), thenSql));

/** Every table, index and trigger with its whole definition, less comments and layout. */
function schemaOf(database) {
  return database
    .prepare("SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY name")
    .all()
    .map((row) => ({ ...row, sql: row.sql?.replace(/--.*/g, "").replace(/\s+/g, " ") }));
}

function expectSessionAndThread(database) {
  const [waiting] = new SessionStore(database).unfinished();
  expect(waiting).toMatchObject({ state: "WAITING_INPUT", result: "Which store?" });
  expect(runSpecsOf(waiting)).toMatchObject([{ model: "openai/small", gates: ["true"] }]);
  expect(new ThreadStore(database).list().map(({ objective }) => objective)).toContain("Rewrite src/auth.js");
  return waiting;
}

test.each(FORMATS)("a database of format %i opens whole", async (format) => {
  const { database, store } = openStored(format);
  const intents = await store.intents({ countedOnly: false });
  expect(intents.map(({ state, plan }) => `${state}: ${plan.summary}`)).toEqual([
    "unmerged: Rewrite src/auth.js",
    "active: Format src/auth.js",
    "held: Lint src/auth.js",
  ]);
  expect(intents[0].unmerged).toMatchObject([{ branch: "main", files: ["src/auth.js"] }]);
  expect(intents[0].footprints).toMatchObject([{ path: "src/auth.js", claims: [{ symbol: "signIn" }] }]);
  expect(intents[1].handoffs).toMatchObject([{ intent: intents[0].id, changedFiles: ["src/auth.js"] }]);
  expect(intents[2].request.conflicts).toMatchObject([{ intent: intents[1].id }]);
  expect(await store.log({ limit: 100 })).toHaveLength(8);
  expect(await store.verifyLog()).toMatchObject({ entries: 8, intents: 3, problems: [] });
  expect(conceptStore(database).all()).toEqual([{ name: "sessions", targets: ["src/store.js"] }]);

  const { id } = expectSessionAndThread(database);
  const commands = new SessionStore(database).turns.of(id).map(({ toolCmd }) => toolCmd);
  expect(commands).toContain("bash cat src/store.js");
  expect(new EventStore(database).of(id)[0].body).toEqual({ type: "prompt", text: "Describe the store" });
  expect(new NoteStore(database).search("test command", { project: true })[0].text).toBe("npm run unit");
  expect(database.pragma("user_version", { simple: true })).toBe(CURRENT_FORMAT);
});

test.each(FORMATS)("a new database has the same schema as one that began in format %i", (format) => {
  const [fresh, stored] = [open(newPath()).database, openStored(format).database];
  expect(schemaOf(fresh)).toEqual(schemaOf(stored));
  for (const query of [
    "PRAGMA user_version",
    "SELECT * FROM recall_terms_config WHERE k = 'secure-delete'",
    "SELECT one, length(key) FROM kept_marks_key",
  ])
    expect(fresh.prepare(query).all()).toEqual(stored.prepare(query).all());
});

test("the rows that the first release made in migrating its own file are still read", async () => {
  const rows = fixture("format-4-migrated-rows");
  const { database, store } = open(fileOf(FIRST_SCHEMA, rows, `PRAGMA user_version = ${FIRST_FORMAT}`));
  const intents = await store.intents({ countedOnly: false });
  expect(intents).toHaveLength(9);
  expect(intents.find(({ state }) => state === "unmerged")).toMatchObject({
    unmerged: [{ branch: "main", files: ["src/auth.js"] }],
    footprints: [{ claims: [{ symbol: "signIn", seen: true }] }],
  });
  expect(await store.log({ limit: 2 })).toMatchObject([
    { seq: 25, event: "upgrade", who: null, state: "active" },
    { seq: 26, event: "upgrade", who: null, state: "held", detail: { plan: { summary: "Other" } } },
  ]);
  expect(await store.verifyLog()).toMatchObject({ entries: 26, intents: 9, problems: [] });
  expectSessionAndThread(database);
});

test.each([
  ...[1, 2, 3].map((format) => [format, `before its first release \\(format ${format};.*move it aside`]),
  [CURRENT_FORMAT + 1, "newer release.*Upgrade tether"],
])("a file of format %i is refused with advice, and left byte for byte", (format, advice) => {
  const writtenAt = fileOf("PRAGMA journal_mode = WAL; CREATE TABLE intents (id)");
  const writer = new (loadSqlite())(writtenAt).exec(`PRAGMA user_version = ${format}`);
  // Copied while it is open, as a crash would leave it: with its last commit still in the write-ahead log.
  const path = newPath();
  for (const suffix of ["", "-wal"]) copyFileSync(writtenAt + suffix, path + suffix);
  writer.close();
  const bytes = () => ["", "-wal"].map((suffix) => readFileSync(path + suffix, "hex"));
  const before = bytes();
  for (const use of [openDatabase, verifyDatabase]) expect(() => use(path)).toThrow(new RegExp(advice));
  expect(bytes()).toEqual(before);
});

/** Logs something about the active intent that leaves it as it is. */
function note(store, text, times = 1) {
  return store.transact(undefined, (intents) => {
    const { id, state } = intents.all().find((intent) => intent.state === "active");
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

test("a plan that the first release logged can be forgotten, and the log still verifies", async () => {
  const { database, store } = openStored(4);
  const [{ id, plan }] = await store.intents({ countedOnly: false });
  await store.forget(id, { name: "me", origin: null, isAdmin: true });
  const rows = ["intents", "log"].map((table) => database.prepare(`SELECT * FROM ${table}`).all());
  expect(JSON.stringify(rows)).not.toContain(plan.summary);
  expect(await store.verifyLog()).toMatchObject({ entries: 9, problems: [] });
});

test("commits are durable, and the log cannot be rewritten", () => {
  const { database } = openStored(4);
  expect(database.pragma("synchronous", { simple: true })).toBe(2);
  expect(() => database.exec("DELETE FROM log")).toThrow("append-only");
  expect(() => database.exec("UPDATE log SET actor = 'user'")).toThrow("append-only");
});

test("a transaction that fails half way saves nothing", async () => {
  const { store } = openStored(4);
  const before = await store.intents({ countedOnly: false });
  const orphan = {
    at: 0,
    intent: null,
    event: "hold",
    actor: "master",
    who: null,
    state: "held",
    message: "",
    detail: {},
  };
  const failing = store.transact(undefined, (live) => ({
    changed: live.all().map((intent) => ({ ...intent, state: "closed" })),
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
