import { expect, test } from "vitest";
import { planFolders, TOOLS } from "../../../../src/profiles/opencode/tools.ts";

const kindOf = (tool, input) => TOOLS.effectOf({ tool, input, cwd: "/repo" }, planFolders("/repo", {})).kind;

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
  const use = { tool: "bash", input: { command: "ls", workdir: "src" }, cwd: "/repo" };
  expect(TOOLS.effectOf(use, [])).toEqual({ kind: "shell", command: "ls", cwd: "/repo/src" });
});
