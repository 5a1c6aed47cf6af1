import { expect, test } from "vitest";
import { SubagentEndings } from "../../../../src/profiles/claude/subagent-endings.ts";

const result = (tool_name, tool_response) => ({ hook_event_name: "PostToolUse", tool_name, tool_response });
const NOTIFICATION = {
  hook_event_name: "UserPromptSubmit",
  prompt: "<task-notification>\n<task-id>a1</task-id>\n<status>killed</status>",
};

test.each([
  ["is stopped by its parent", result("TaskStop", { task_id: "a1", task_type: "local_agent" }), ["a1"]],
  ["reaches its limit of turns", result("Agent", { status: "completed", agentId: "a1" }), ["a1"]],
  ["fails", { hook_event_name: "StopFailure", agent_id: "a1" }, ["a1"]],
  ["is killed in the background", NOTIFICATION, ["a1"]],
  ["is only started", result("Agent", { isAsync: true, status: "async_launched", agentId: "a1" }), []],
])("whether a subagent has ended when it %s", (_, event, ended) => {
  expect(new SubagentEndings().in(event)).toEqual(ended);
});

test("the late notification of a subagent that has stopped does not end it again", () => {
  const endings = new SubagentEndings();
  expect(endings.in({ hook_event_name: "SubagentStop", agent_id: "a1" })).toEqual(["a1"]);
  expect(endings.in(NOTIFICATION)).toEqual([]);
});
