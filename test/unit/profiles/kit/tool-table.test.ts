import { expect, test } from "vitest";
import { ToolTable } from "../../../../src/profiles/kit/tool-table.ts";
import { ASKING, editor, patcher, shell, viewer } from "../../../../src/profiles/kit/tools.ts";

const TOOLS = new ToolTable({
  ask: ASKING,
  view: viewer("path"),
  "sh monitor": shell({ command: "run", cwd: "in" }),
  create: editor("write", { path: "path", content: "text" }, (_, file) => ({ file })),
  patch: patcher((input) => input),
});
const PATCH = "*** Begin Patch\n*** Delete File: a\n*** End Patch";

test.each([
  ["view", { path: "a" }, { kind: "none" }, { kind: "view", paths: ["/repo/a"] }],
  [
    "monitor",
    { run: "ls", in: "src" },
    { kind: "shell", cwd: "/repo/src" },
    { kind: "shell", command: "ls" },
  ],
  ["create", { path: "a", text: "x" }, { edits: [{ file: "/repo/a" }] }, { kind: "write", content: "x" }],
  ["patch", PATCH, { edits: [{ file: "/repo/a" }] }, { kind: "patch", paths: ["/repo/a"] }],
  ["sh", { run: ["ls"] }, { kind: "change" }, { kind: "other", tool: "sh" }],
  ["create", null, { kind: "change" }, { kind: "other", tool: "create" }],
  ["constructor", {}, { kind: "change" }, { kind: "other", tool: "constructor" }],
])("one row gives the effect and the record of %s with %j", (tool, input, effect, action) => {
  const use = { tool, input, cwd: "/repo" };
  expect([TOOLS.effectOf(use), TOOLS.actionOf(use)]).toMatchObject([effect, action]);
});

test("only a call of an asking tool asks the user", () => {
  const asking = ["ask", "view", "other"].filter(
    (tool) => TOOLS.callOf({ tool, input: {}, cwd: "/" }).asksUser,
  );
  expect(asking).toEqual(["ask"]);
});
