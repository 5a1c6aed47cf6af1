import fc from "fast-check";
import { expect, test } from "vitest";
import { PROJECT_SCOPE } from "../../../../src/memory/sqlite/note-store.ts";
import { MINE, openNotes, THEIRS } from "../../../support/notes.ts";

const EVERYWHERE = { project: true };
const keys = (hits) => hits.map(({ key }) => key);
const seen = (sessionId, step, key, text) => ({ kind: "output", sessionId, step, key, text });

test.each(["test_cmd", "testCmd", "TEST-COMMANDS"])("`test command` puts the pin %s above outputs", (key) => {
  const { notes, sessions } = openNotes();
  notes.pin(PROJECT_SCOPE, key, "npx vitest run");
  notes.pin(PROJECT_SCOPE, "deploy", "make ship");
  sessions.atomically(() => {
    for (let step = 1; step <= 100; step++)
      notes.keep(seen(MINE, step, "bash npm test", `test ${step} passed. test test test`));
    notes.keep(seen(MINE, 101, "bash npm test", "test: command not found"));
  });
  const hits = notes.search("what is the test command?", EVERYWHERE);
  expect(hits).toHaveLength(10);
  expect(hits[0]).toMatchObject({ kind: "pin", key, text: "npx vitest run", sessionId: null, step: null });
  expect(hits[1]).toMatchObject({ kind: "output", sessionId: MINE, step: 101 });
});

test("words are found by stem, without accents, and in any script", () => {
  const { notes } = openNotes();
  const cases = [
    ["migrating", "Run the migrations first"],
    ["modulo", "El Módulo de pagos"],
    ["cafe\u0301", "le café"],
    ["СБОРКА", "быстрая сборка"],
    ["परीक्षण", "यह परीक्षण है"],
    ["数据库", "先启动数据库再运行"],
    ["猫", "黒猫が好き"],
    ["テスト", "npmでテストを実行する"],
    ["테스트", "테스트를 실행"],
    ["opencode", "OpenCode needs a port"],
    ["src/a.ts", "see a.ts"],
  ];
  for (const [query, value] of cases)
    notes.pin(PROJECT_SCOPE, `${cases.findIndex(([q]) => q === query)}`, value);
  for (const [query, value] of cases)
    expect(notes.search(query, EVERYWHERE).map(({ text }) => text)).toEqual([value]);
});

test("any text is a query, and a pin is found by its own words", () => {
  const { notes, database } = openNotes();
  database.pragma("synchronous = OFF");
  notes.pin(PROJECT_SCOPE, "found", "zebra");
  const many = Array.from({ length: 10_000 }, (_, index) => `w${index}`).join(" ");
  for (const noise of ['"', "NOT", "AND OR NEAR(", "key:", "*", "^-+", "\0", "don't", "\ud800", many])
    expect(keys(notes.search(`zebra ${noise}`, EVERYWHERE))).toEqual(["found"]);
  for (const nothing of ["", " ", '"*()', "\0", "\u0301"])
    expect(notes.search(nothing, EVERYWHERE)).toEqual([]);
  const wordy = fc
    .string({ unit: "binary", minLength: 1 })
    .filter((text) => /\p{L}/u.test(text.normalize("NFKC")));
  const findsItself = (text) => {
    notes.pin(MINE, "any", text);
    return keys(notes.search(text, { sessionId: MINE, project: false })).includes("any");
  };
  fc.assert(fc.property(wordy, findsItself), { seed: 1, numRuns: 300 });
});

test("a session searches its own notes and project pins, and everyone's when it asks", () => {
  const { notes } = openNotes();
  notes.pin(PROJECT_SCOPE, "project pin", "zebra");
  for (const [sessionId, whose] of [
    [MINE, "my"],
    [THEIRS, "their"],
  ]) {
    notes.pin(sessionId, `${whose} pin`, "zebra");
    notes.keep(seen(sessionId, 1, `${whose} output`, "zebra"));
    notes.keep({ kind: "deliverable", sessionId, key: `${whose} result`, text: "zebra" });
  }
  const found = (project) => keys(notes.search("zebra", { sessionId: MINE, project })).sort();
  expect(found(false)).toEqual(["my output", "my pin", "project pin"]);
  expect(found(true)).toHaveLength(7);
});

test.each([
  ["waits", ["theirs"], (sessions) => sessions.end(THEIRS, { state: "WAITING_INPUT", text: "?" })],
  ["completes", [], (sessions) => sessions.end(THEIRS, { state: "COMPLETED", text: "" })],
  ["fails", [], (sessions) => sessions.end(THEIRS, { state: "FAILED", cause: "steps", text: "" })],
  ["dies", [], (sessions) => sessions.handTo(THEIRS, { pid: process.pid, started: "earlier" }, "RUNNING")],
])("when a session %s, others see of its pins: %j", (_, visible, happen) => {
  const { notes, sessions } = openNotes();
  notes.pin(THEIRS, "theirs", "zebra");
  happen(sessions);
  expect(keys(notes.search("zebra", { sessionId: MINE, project: true }))).toEqual(visible);
  expect(keys(notes.search("zebra", { sessionId: THEIRS, project: true }))).toEqual(["theirs"]);
});

test("what is replaced or removed leaves the index", () => {
  const { notes, database } = openNotes();
  notes.pin(PROJECT_SCOPE, "animal", "zebra");
  notes.pin(PROJECT_SCOPE, "animal", "okapi");
  notes.pin(MINE, "animal", "tapir");
  for (const text of ["zebra", "lemur"])
    notes.keep({ kind: "deliverable", sessionId: MINE, key: "goal", text });
  expect(notes.search("zebra", EVERYWHERE)).toEqual([]);
  expect(notes.pins(PROJECT_SCOPE)).toEqual([{ key: "animal", value: "okapi" }]);
  expect([notes.unpin(PROJECT_SCOPE, "animal"), notes.unpin(PROJECT_SCOPE, "animal")]).toEqual([true, false]);
  expect(notes.pins(MINE)).toEqual([{ key: "animal", value: "tapir" }]);
  notes.dropPins(MINE);
  expect(database.prepare("SELECT text FROM note_terms").all()).toEqual([{ text: "lemur" }]);
});

test("a repeated observation is kept once, and shown once", () => {
  const { notes, database } = openNotes();
  for (const step of [1, 2, 3]) notes.keep(seen(MINE, step, "bash ls", "zebra.txt"));
  notes.keep(seen(THEIRS, 7, "bash ls", "zebra.txt"));
  expect(database.prepare("SELECT step FROM notes ORDER BY step").pluck().all()).toEqual([3, 7]);
  expect(notes.search("zebra", EVERYWHERE)).toMatchObject([{ sessionId: THEIRS, step: 7 }]);
});

test("a long output is bounded, and shown where most of the words are", () => {
  const { notes, database } = openNotes();
  const filler = "nothing here\n".repeat(50);
  notes.keep(seen(MINE, 1, "bash make", `zebra\n${filler.repeat(500)}the zebra escaped\n${filler}`));
  expect(database.prepare("SELECT length(text) FROM notes").pluck().get()).toBeLessThan(4100);
  expect(notes.search("escaping zebras", EVERYWHERE)[0].text).toMatch(/^….{1,99}the zebra escaped.{1,200}…$/);
});

test("an empty or oversized pin is refused, and the old one stays", () => {
  const { notes } = openNotes();
  notes.pin(MINE, "key", "old");
  expect(() => notes.pin(MINE, " ", "value")).toThrow("key is empty");
  expect(() => notes.pin(MINE, "key", "\n")).toThrow("value is empty");
  expect(() => notes.pin(MINE, "key", "x".repeat(2001))).toThrow("2001 characters, and at most 2000");
  expect(notes.pins(MINE)).toEqual([{ key: "key", value: "old" }]);
});
