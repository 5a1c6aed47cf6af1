import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LEFT_OUT, NOTES_CLOSE, NOTES_OPEN, withoutNotes } from "../../../../src/core/remembered-text.ts";
import { EventStore } from "../../../../src/memory/sqlite/event-store.ts";
import { MINE, openNotes, THEIRS } from "../../../support/notes.ts";

const NOTE = "Failure: the sign-in test fails when the clock is set to UTC";
const BLOCK = `${NOTES_OPEN}\n- ${NOTE}\n${NOTES_CLOSE}`;

const tool = (fields = {}) => ({
  type: "tool",
  cmd: "bash ls",
  read: [],
  modified: [],
  failed: false,
  output: "",
  ...fields,
});
const gate = (output) => ({
  type: "gate",
  command: "npm test",
  outcome: "failed",
  exitCode: 1,
  tree: null,
  output,
});

function openEvents() {
  const { database, path } = openNotes();
  const events = new EventStore(database);
  const add = (body, more = {}) => events.add({ sessionId: MINE, at: 1000, body, ...more });
  const rows = (sql) => database.prepare(sql).raw().all();
  const beginEpisode = (id, at, session = MINE) =>
    database
      .prepare("INSERT INTO episodes (id, session_id, started_at, prompt) VALUES (?, ?, ?, '')")
      .run(id, session, at);
  const show = (text, at) => {
    beginEpisode("shown", at);
    database
      .prepare("INSERT INTO shown (episode_id, kind, ref, at, text) VALUES ('shown', 'memory', 'm', ?, ?)")
      .run(at, text);
  };
  const stored = (body, more = {}) => add(body, more) && events.of(more.sessionId ?? MINE).at(-1).body;
  return { database, path, events, add, rows, beginEpisode, show, stored };
}

describe("a replay", () => {
  test("is known by the event's own id, whenever it comes, and adds to no table", () => {
    const { add, rows } = openEvents();
    const call = tool({ shell: "ls", read: ["a.js"] });
    expect(add(call, { ownId: "call_0" })).toBe(true);
    expect(add({ ...call, output: "later" }, { ownId: "call_0", at: 2000 })).toBe(false);
    for (const table of ["events", "tool_calls", "shell_commands", "file_accesses"])
      expect(rows(`SELECT count(*) FROM ${table}`)).toEqual([[1]]);
  });

  test("is not another session's event with that id, another type's, or the same call under another id", () => {
    const { add } = openEvents();
    expect([
      add(tool(), { ownId: "0" }),
      add(tool(), { ownId: "0", sessionId: THEIRS }),
      add({ type: "prompt", text: "Go" }, { ownId: "0" }),
      add(tool(), { ownId: "1" }),
    ]).toEqual([true, true, true, true]);
  });

  test("with no id is known by its redacted content, session, type and time", () => {
    const { add } = openEvents();
    const prompt = (password) => ({ type: "prompt", text: `Use postgres://app:${password}@db/app` });
    expect(add(prompt("hunter2hunter2"))).toBe(true);
    expect([add(prompt("hunter2hunter2")), add(prompt("correcthorse9"), { ownId: "" })]).toEqual([
      false,
      false,
    ]);
    expect([
      add(prompt("hunter2hunter2"), { at: 1001 }),
      add(prompt("hunter2hunter2"), { sessionId: THEIRS }),
      add({ ...prompt("hunter2hunter2"), type: "reply" }),
      add({ type: "prompt", text: "Use another" }),
    ]).toEqual([true, true, true, true]);
  });
});

test("plain tables list prompts, calls, commands and files, and go with their event", () => {
  const { add, rows, database } = openEvents();
  add({ type: "prompt", text: "Fix it'; DROP TABLE events; --" });
  add(tool({ cmd: "bash npm test", shell: "npm test", failed: true, output: "1 failed" }));
  add(tool({ cmd: "edit replace a.js", read: ["a.js", "a.js"], modified: ["a.js", "b c.js"] }));
  expect(rows("SELECT session_id, at, text FROM prompts")).toEqual([
    [MINE, 1000, "Fix it'; DROP TABLE events; --"],
  ]);
  expect(rows("SELECT tool, cmd, failed FROM tool_calls")).toEqual([
    ["bash", "bash npm test", 1],
    ["edit", "edit replace a.js", 0],
  ]);
  expect(rows("SELECT command, failed FROM shell_commands")).toEqual([["npm test", 1]]);
  expect(rows("SELECT access, path FROM file_accesses ORDER BY rowid").map(String)).toEqual([
    "read,a.js",
    "modified,a.js",
    "modified,b c.js",
  ]);
  database.exec("DELETE FROM events");
  for (const table of ["prompts", "tool_calls", "shell_commands", "file_accesses"])
    expect(rows(`SELECT * FROM ${table}`)).toEqual([]);
});

test("an event whose views cannot be written is not kept either", () => {
  const { add, events, database } = openEvents();
  database.exec("CREATE TRIGGER no BEFORE INSERT ON file_accesses BEGIN SELECT raise(ABORT, 'full'); END");
  expect(() => add(tool({ read: ["a.js"] }))).toThrow("full");
  expect(events.of(MINE)).toEqual([]);
});

test("an event belongs to the episode of its time, even if it comes late", () => {
  const { add, events, beginEpisode } = openEvents();
  beginEpisode("first", 100);
  beginEpisode("second", 200);
  beginEpisode("theirs", 120, THEIRS);
  for (const at of [200, 150.5, 99]) add(tool(), { at });
  const all = events.of(MINE);
  expect(all.map(({ episodeId }) => episodeId)).toEqual(["second", "first", null]);
  expect(events.ofEpisode("first")).toEqual([all[1]]);
  expect(events.of(MINE, { afterSeq: all[0].seq })).toEqual([all[1], all[2]]);
  expect(events.get([all[2].id, "gone"])).toEqual([all[2]]);
});

test("no field of any event takes a secret to the disk", () => {
  const { add, path } = openEvents();
  const secret = `ghp_${"aB3dE5".repeat(6)}`;
  const text = `marker ${secret}`;
  add({ type: "prompt", text }, { ownId: secret });
  add({ type: "reply", text });
  add({
    type: "plan",
    plan: { summary: text, steps: [text], changes: [text], removes: [text], uses: [text] },
  });
  add(tool({ cmd: text, shell: text, read: [text], modified: [text], output: text }));
  add({ ...gate(text), command: text });
  const bytes = readFileSync(path, "latin1") + readFileSync(`${path}-wal`, "latin1");
  expect(bytes).toContain("marker");
  expect(bytes).not.toContain("aB3dE5");
});

test("what is deleted leaves the file", () => {
  const { add, path, database } = openEvents();
  const inFile = () =>
    database.pragma("wal_checkpoint(TRUNCATE)") && readFileSync(path).includes("regretted");
  add({ type: "prompt", text: "regretted words ".repeat(900) });
  expect(inFile()).toBe(true);
  database.exec("DELETE FROM events");
  expect(inFile()).toBe(false);
});

test("a huge event keeps both ends of each text, and only so many files", () => {
  const { stored } = openEvents();
  const huge = `first\n${"a line of output\n".repeat(500_000)}last`;
  const read = Array.from({ length: 5000 }, (_, index) => `src/${index}.js`);
  const body = stored(tool({ cmd: huge, shell: huge, output: huge, read, modified: [huge] }));
  expect(body.output).toMatch(/^first.*characters cut.*last$/s);
  expect(JSON.stringify(body).length).toBeLessThan(12_000);
});

describe("remembered text", () => {
  const escaped = JSON.stringify(BLOCK).slice(1, -1);

  test.each([
    ["a block", `a ${BLOCK} b ${BLOCK} c`, "a _ b _ c"],
    ["one that is not closed", `a ${NOTES_OPEN}\n${NOTE}`, "a _"],
    ["one that has lost its start", `${NOTE}\n${NOTES_CLOSE} b`, "_ b"],
    ["one in JSON", `{"text":"${escaped}"}`, '{"text":"_"}'],
    ["one with its slashes escaped", `"${escaped.replaceAll("/", "\\/")}"`, '"_"'],
    ["one as Go writes JSON", `"${escaped.replaceAll("<", "\\u003c").replaceAll(">", "\\u003e")}"`, '"_"'],
  ])("is not captured: %s", (_, text, expected) => {
    const { stored } = openEvents();
    const left = expected.replaceAll("_", LEFT_OUT);
    expect(stored(tool({ output: text })).output).toBe(left);
    expect(stored(gate(text)).output).toBe(left);
    expect(stored({ type: "reply", text }).text).toBe(left);
    expect(stored({ type: "plan", plan: { summary: text, steps: [text] } }).plan).toEqual({
      summary: left,
      steps: [left],
    });
  });

  test("is cut out of any text, and the rest stays", () => {
    const piece = fc.oneof(fc.string(), fc.constant(BLOCK));
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const expected = pieces.map((each) => (each === BLOCK ? LEFT_OUT : each)).join("");
        expect(withoutNotes(pieces.join(""))).toBe(expected);
      }),
      { seed: 7 },
    );
  });

  test("is dropped where a line only repeats it, and kept where the line says more or differs", () => {
    const { stored, show, add } = openEvents();
    show(NOTE, 500);
    const news = [
      "The sign-in test never fails when the clock is set to UTC",
      `${NOTE}, or to CET`,
      "to UTC",
    ];
    const text = [`* **${NOTE}**`, "2. The sign-in test fails when the clock is set to UTC.", ...news].join(
      "\n",
    );
    expect(stored({ type: "reply", text }).text).toBe(news.join("\n"));
    expect(stored(tool({ output: text })).output).toBe(news.join("\n"));
    expect(add({ type: "reply", text: `${NOTE}\n${BLOCK}` })).toBe(false);
  });

  test("is not the prompt that it came with, a gate that fails again, or what another session says", () => {
    const { stored, show } = openEvents();
    show(NOTE, 500);
    expect(stored({ type: "prompt", text: NOTE }, { at: 500 }).text).toBe(NOTE);
    expect(stored(gate(NOTE)).output).toBe(NOTE);
    expect(stored({ type: "reply", text: NOTE }, { sessionId: THEIRS }).text).toBe(NOTE);
  });

  test("is the output of a call that prints memory, and of no other", () => {
    const { stored } = openEvents();
    const shell = (command) => tool({ cmd: `bash ${command}`, shell: command, output: NOTE });
    const recalling = [
      ...["mem search clock", "agent read 1a2b", "agent query 1a2b clock"].map((cmd) =>
        tool({ cmd, output: NOTE }),
      ),
      ...[
        "tether context 'Fix it'",
        "cd src && npx tether mem list | head",
        "echo $(/usr/bin/tether thread show 1a2b)",
        "tether read 1a2b",
        "sqlite3 .tether/tether.db 'select * from memories'",
      ].map(shell),
    ];
    const others = [
      "tether status",
      "cat tether memo.txt",
      "ls tether context.ts",
      "grep 'mem search' a.js",
    ].map(shell);
    expect(recalling.map((call) => stored(call).output)).toEqual(recalling.map(() => LEFT_OUT));
    expect(others.map((call) => stored(call).output)).toEqual(others.map(() => NOTE));
  });
});
