import { expect, test } from "vitest";
import { memTool } from "../../../../src/harness/tools/mem.ts";
import { UsageError } from "../../../../src/harness/tools/tool.ts";
import { PROJECT_SCOPE } from "../../../../src/memory/sqlite/note-store.ts";
import { MINE, openNotes, THEIRS } from "../../../support/notes.ts";

function openTool() {
  const { notes } = openNotes();
  const prepare = (rest, stdin) => memTool({ notes, sessionId: MINE }).prepare({ rest, stdin });
  return { notes, prepare, mem: async (rest, stdin) => (await prepare(rest, stdin).run()).output };
}

test("a pin is read as small models write it", async () => {
  const { notes, mem } = openTool();
  for (const [rest, scope, key, value, stdin] of [
    ["pin note don't touch the lock", MINE, "note", "don't touch the lock"],
    [`pin "test cmd" "say \\"hi\\""`, MINE, "test cmd", 'say "hi"'],
    [`pin one vitest -t "signs in"`, MINE, "one", 'vitest -t "signs in"'],
    ["pin build tsc --project app", MINE, "build", "tsc --project app"],
    ["pin port=8080", MINE, "port", "8080"],
    ["pin test:unit: make a=b", MINE, "test:unit", "make a=b"],
    ["pin steps", MINE, "steps", "one\ntwo", "one\ntwo\n"],
    ["pin", MINE, "port", "80", "port 80"],
    ["pin --project k v", PROJECT_SCOPE, "k", "v"],
    ["--project pin k v", PROJECT_SCOPE, "k", "v"],
    ["pin k --project v", PROJECT_SCOPE, "k", "v"],
    ["pin k 'v w' --project", PROJECT_SCOPE, "k", "v w"],
  ]) {
    expect(await mem(rest, stdin)).toBe(
      `Pinned ${key} for ${scope === MINE ? "this session" : "the project"}.`,
    );
    expect(notes.pins(scope), rest).toEqual([{ key, value }]);
    notes.dropPins(scope);
  }
});

test("a mistake is a usage error, and preparing changes nothing", () => {
  const { notes, prepare } = openTool();
  for (const rest of ["", "list", "pin", "pin key", "pin --project key", "pin --all k v", "search --project"])
    expect(() => prepare(rest), rest).toThrow(UsageError);
  expect(prepare("pin k v").effect).toEqual({ kind: "none" });
  expect(notes.pins(MINE)).toEqual([]);
});

test("results name the session and step, and stay short", async () => {
  const { notes, mem } = openTool();
  notes.keep({
    kind: "output",
    sessionId: THEIRS,
    step: 4,
    key: "bash make",
    text: "the zebra\nfailed",
  });
  expect(await mem("search zebra")).toBe("No matches. --project searches other sessions too.");
  expect(await mem("search --project zebra's")).toBe("[bbbbbbbb step 4] bash make: the zebra failed");
  for (const key of "abcdef") notes.pin(MINE, key, "okapi ".repeat(200));
  expect((await mem("search okapi")).split("\n")).toHaveLength(2);
});
