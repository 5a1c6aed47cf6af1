import { expect, test } from "vitest";
import { effectOf, planFolders } from "../../../../src/profiles/opencode/tools.ts";

const kindOf = (tool, args) => effectOf({ tool, args, directory: "/repo" }, planFolders("/repo", {})).kind;

test.each([
  ["todowrite", {}, "todo"],
  ["execute", { code: "" }, "none"],
  ["task", {}, "delegate"],
  ["write", { filePath: ".opencode/plans/draft.md", content: "" }, "none"],
  ["write", { filePath: ".opencode/plans/../../README.md", content: "" }, "edit"],
  ["write", { filePath: ".opencode/plans/run.js", content: "" }, "edit"],
  ["write", {}, "change"],
  ["bash", { command: ["ls"] }, "change"],
  ["apply_patch", { patchText: "nonsense" }, "change"],
  ["server_tool", {}, "change"],
])("%s with %j is %s", (tool, args, kind) => expect(kindOf(tool, args)).toBe(kind));

test("a command runs in its own workdir", () => {
  const use = { tool: "bash", args: { command: "ls", workdir: "src" }, directory: "/repo" };
  expect(effectOf(use, [])).toEqual({ kind: "shell", command: "ls", cwd: "/repo/src" });
});
