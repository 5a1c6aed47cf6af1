import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import pino from "pino";
import { expect, onTestFinished, test } from "vitest";
import { editOf } from "../../../src/profiles/claude/edits.ts";
import { hookTo } from "../../../src/profiles/claude/guard-settings.ts";
import { serveHooks } from "../../../src/shim/hooks/endpoint.ts";
import { MAY_EDIT, newSandbox } from "../../support/acting.ts";
import { call } from "../../support/scripted-model.mjs";

const edit = (before, old_string, new_string, more = {}) => ({
  before,
  tool: "Edit",
  input: { old_string, new_string, ...more },
});
const write = (before, content) => ({ before, tool: "Write", input: { content } });
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const latin1 = (text) => Buffer.from(text, "latin1");
const ALL = { replace_all: true };
const MOSTLY_CRLF = "a\r\nb\r\nc\r\nd\r\ne\nf\r\n";

const ACCEPTED = {
  "replace_all replaces every match": edit("a b a\n", "a", "x", ALL),
  "replace_all may be given as text": edit("a b a\n", "a", "x", { replace_all: "true" }),
  "overlapping matches count once": edit("aaa\n", "aa", "b"),
  "dollar patterns are plain text": edit("a\n", "a", "$& $$ $1 $`"),
  "an empty old_string creates a file": edit(undefined, "", "new  \nb\r\n"),
  "an empty old_string fills a blank file": edit(" \r\n", "", "new\nb\n"),
  "deleting a line takes its newline": edit("a\nb\nc\n", "b", ""),
  "deleting the end of a line joins the next": edit("a\nxb\nc\n", "b", ""),
  "deleting a line with its newline takes no other": edit("a\nb\n\nc\n", "b\n", ""),
  "deleting everywhere skips matches inside a line": edit("b c\nb\nd b\n", "b", "", ALL),
  "trailing whitespace in a replacement": edit("a\nb\n", "a", "x  \ny\t"),
  "trailing whitespace in a new file": write(undefined, "x  \r\ny\t\n"),
  "trailing whitespace in Markdown": { ...write(undefined, "x  \n"), extension: "md" },
  "Edit keeps CRLF": edit("a\r\nb\r\nc\r\n", "a\nb", "x\ny\r\nz"),
  "Edit adds CRLF to an LF file if told to": edit("a\nb\n", "a", "x\r\ny"),
  "line ends are judged by the start of the file": edit(`${"x".repeat(5000)}\r\nc\r\n`, "c", "x\ny"),
  "a CRLF line of a mixed file": edit(MOSTLY_CRLF, "a", "x\ny"),
  "an LF line of a mixed file": edit(MOSTLY_CRLF, "e", "x\ny"),
  "unchanged lines inside the match in a mixed file": edit(MOSTLY_CRLF, "c\nd\ne\nf", "x\nd\ne\ny"),
  "a CRLF line of a mostly LF file": edit("a\r\nb\nc\n", "a", "x\ny"),
  "a doubled carriage return": edit("a\r\r\nb\r\nc\n", "b", "x"),
  "Write does not keep CRLF": write("a\r\nb\r\n", "x\ny\n"),
  "Edit keeps a byte order mark": edit("\ufeffa\nb\n", "a", "x"),
  "Write keeps a byte order mark": write("\ufeffa\n", "x\n"),
  "Write does not double a byte order mark": write("\ufeffa\n", "\ufeffx\n"),
  "an empty Write drops a byte order mark": write("\ufeffa\n", ""),
  "Edit keeps UTF-16": edit(utf16("a\r\nb\r\n"), "b", "é\ny"),
  "Write keeps UTF-16": write(utf16("a\n"), "x\n"),
  "straight quotes match curly ones": edit("say “hi” it’s\n", `"hi" it's`, `"yo" ('a') don't ="z" —"y"`),
  "only the kind of quote that was curly is curled": edit("f(“a”, 'b')\n", `"a", 'b'`, `"c", 'd'`),
  "curly quotes match straight ones": edit('say "hi"\n', "“hi”", '“yo” "x"'),
  "an exact match comes before a curly one": edit('“a” "a"\n', '"a"', '"b"'),
  "replace_all takes one spelling of the quotes": edit("“a” “a” ”a“\n", '"a"', '"b"', ALL),
  "a NUL far into the file": edit(`a\n${"x".repeat(9000)}\0\n`, "a", "b"),
};

const REJECTED = {
  "several matches": edit("a b a\n", "a", "x"),
  "no match": edit("a\n", "z", "x"),
  "no change": edit("a\n", "a", "a"),
  "no file": edit(undefined, "a", "b"),
  "creating a file that has content": edit("a\n", "", "new\n"),
  "CRLF in old_string": edit("a\r\nb\r\n", "a\r\nb", "x"),
  "a match but for trailing whitespace": edit("a  \nb\n", "a\nb", "x"),
  "Edit of Latin-1": edit(latin1("caf\xe9\nb\n"), "b", "x"),
  "Write over Latin-1": write(latin1("caf\xe9\n"), "x"),
  "Write over a binary file": write("a\0b\n", "x"),
  "Write over big-endian UTF-16": write(utf16("a\n").swap16(), "x"),
  "UTF-16 with an odd byte": edit(Buffer.concat([utf16("a\n"), latin1("x")]), "a", "b"),
};

test("the predicted bytes are those that Claude Code writes", async () => {
  for (const { name, predicted, written } of await runInClaude(ACCEPTED))
    expect.soft(predicted, name).toBe(written);
});

test("a call that Claude Code rejects is unknown", async () => {
  for (const { name, predicted, written, original } of await runInClaude(REJECTED)) {
    expect.soft(written, name).toBe(original);
    expect.soft(predicted, name).toBe("unknown");
  }
});

test("seeded edits of files with LF, CRLF and mixed line ends are predicted", async () => {
  const cases = fc
    .sample(arbitraryEdit(), { seed: 1, numRuns: 150 })
    .map((each) => [JSON.stringify(each), each]);
  for (const { name, predicted, written, original } of await runInClaude(Object.fromEntries(cases)))
    expect.soft(predicted, name).toBe(written === original ? "unknown" : written);
});

test.each([
  ["NotebookEdit", { new_source: "x" }],
  ["Write", { content: 1 }],
  ["Edit", { old_string: "a" }],
])("%s with %j is unknown", (tool, input) => {
  expect(editOf(tool, input, "/a").apply(Buffer.from("a"))).toBe("unknown");
});

function arbitraryEdit() {
  const ends = fc.constantFrom(["\n"], ["\r\n"], ["\n", "\r\n"], ["\n", "\r\n", "\r\n", "\r\n"]);
  const lines = ends.chain((choices) =>
    fc.array(fc.constantFrom(...choices), { minLength: 3, maxLength: 9 }),
  );
  const pieces = fc.array(fc.constantFrom("x", "y\n", "\n", "b\n", "c\n", "d", "MATCH"), { maxLength: 4 });
  return fc
    .tuple(lines, fc.nat(), fc.nat(7), pieces, fc.boolean())
    .map(([ends, from, length, pieces, open]) => {
      const before = ends.map((end, index) => "abcdefghi"[index] + end).join("") + (open ? "z" : "");
      const plain = before.replaceAll("\r\n", "\n");
      const match = plain.slice(from % plain.length).slice(0, length + 1);
      return edit(before, match, pieces.join("").replaceAll("MATCH", match));
    });
}

/** Makes every call in one run, each on its own file. Contents come back in latin1, which shows each byte. */
async function runInClaude(table) {
  const sandbox = newSandbox({ git: false });
  const cases = Object.entries(table).map(([name, each], index) => ({
    ...each,
    name,
    file_path: sandbox.path(`${index}.${each.extension ?? "txt"}`),
  }));
  const existing = cases.filter(({ before }) => before !== undefined);
  for (const { file_path, before } of existing) sandbox.write(file_path, before);

  const hooked = new Map();
  const remember = async ({ tool_input }) => hooked.set(tool_input.file_path, tool_input) && {};
  const endpoint = await serveHooks(remember, pino({ enabled: false }));
  onTestFinished(() => endpoint.close());
  const hooks = { PreToolUse: [{ matcher: "Edit|Write", hooks: [hookTo(endpoint)] }] };
  const model = await sandbox.model([
    existing.map(({ file_path }) => call("Read", { file_path })),
    cases.map(({ tool, file_path, input }) => call(tool, { file_path, ...input })),
  ]);
  const command = ["claude", "-p", "Edit", ...MAY_EDIT, "--settings", JSON.stringify({ hooks })];
  const run = await sandbox.start(command, { env: { ANTHROPIC_BASE_URL: model.url } }).ended;
  expect(run).toMatchObject({ code: 0, stdout: "Done.\n" });

  return cases.map(({ name, tool, input, file_path, before }) => {
    const bytes = before === undefined ? undefined : Buffer.from(before);
    return {
      name,
      original: bytes?.toString("latin1"),
      predicted: editOf(tool, hooked.get(file_path) ?? input, file_path)
        .apply(bytes)
        .toString("latin1"),
      written: existsSync(file_path) ? readFileSync(file_path, "latin1") : undefined,
    };
  });
}
