import { expect, test } from "vitest";
import { TOOLS } from "../../../../src/profiles/gemini/tools.ts";

const effectOf = (tool, input) => TOOLS.effectOf({ tool, input, cwd: "/" }, ["/notes"]);
const replacing = (old_string, new_string, more) => ["replace", { old_string, new_string, ...more }];

test.each([
  ["grep_search", {}, "none"],
  ["tracker_create_task", { title: "Plan" }, "todo"],
  ["invoke_agent", {}, "delegate"],
  ["write_file", { file_path: "/notes/plan.md", content: "" }, "none"],
  ["write_file", { file_path: "/notes/../a.js", content: "" }, "edit"],
  ["mcp_files_glob", {}, "change"],
])("%s with %j counts as %s", (tool, input, kind) => {
  expect(effectOf(tool, input).kind).toBe(kind);
});

test.each([
  [
    "a write keeps CRLF and drops a byte order mark",
    "\ufeffa\r\n",
    ["write_file", { content: "b\nc\n" }],
    "b\r\nc\r\n",
  ],
  ["a write keeps its escapes", undefined, ["write_file", { content: "a\\n" }], "a\\n"],
  [
    "escapes that may be mended are unknown",
    undefined,
    ["write_file", { content: "a\\n", mendsEscapes: true }],
    "unknown",
  ],
  ["one CRLF makes every line's", "a\r\nb\nc\n", replacing("a\nb", "$&"), "$&\r\nc\r\n"],
  ["the last newline is put back", "a\nb\n", replacing("b\n", "c"), "a\nc\n"],
  ["a last newline is not added", "a", replacing("a", "b\n"), "b"],
  ["empty old text makes a file", undefined, replacing("", "a\n"), "a\n"],
  ["every match is replaced on request", "a a", replacing("a", "b", { allow_multiple: true }), "b b"],
  ["a loose match is unknown", "a  b", replacing("a b", "c"), "unknown"],
])("%s", (_, before, [tool, input], after) => {
  const [edit] = effectOf(tool, { file_path: "/a.js", ...input }).edits;
  expect(edit.apply(before && Buffer.from(before)).toString()).toBe(after);
});
