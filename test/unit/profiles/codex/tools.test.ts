import { expect, test } from "vitest";
import { TOOLS } from "../../../../src/profiles/codex/tools.ts";

test.each([
  ["view_image", {}, "none"],
  ["collaborationwait_agent", {}, "none"],
  ["memoriessearch", {}, "none"],
  ["update_plan", undefined, "todo"],
  ["spawn_agent", {}, "delegate"],
  ["Bash", { command: "ls" }, "shell"],
  ["Bash", "ls", "change"],
  ["apply_patch", { command: "*** Begin Patch\n*** Delete File: a\n*** End Patch" }, "edit"],
  ["apply_patch", { command: "no patch" }, "change"],
  ["mcp__files__view_image", { command: "ls" }, "change"],
  ["tool_of_the_future", undefined, "change"],
])("%s with %j counts as %s", (tool, input, kind) => {
  expect(TOOLS.effectOf({ tool, input, cwd: "/" }).kind).toBe(kind);
});
