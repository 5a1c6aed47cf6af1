// Codex's tools. A hook names a tool with its namespace run into it.
import { names } from "../../core/text.ts";
import { ToolTable } from "../kit/tool-table.ts";
import { ASKING, DELEGATING, FREE, patcher, shell, todoList, valueIn } from "../kit/tools.ts";

const FREE_TOOLS = `view_image web_search webrun tool_search list_agent_models
  list_mcp_resources list_mcp_resource_templates read_mcp_resource
  get_goal create_goal update_goal clockcurr_time clocksleep get_context_remaining new_context codex_settingslist
  memorieslist memoriesread memoriessearch memoriesadd_ad_hoc_note
  request_user_input_async send_user_message_async send_message_to_user_async`;

export const TOOLS = new ToolTable<void>({
  [FREE_TOOLS]: FREE,
  "request_user_input message_userrequest_user_input request_permissions": ASKING,
  [inAgentNamespaces("list_agents wait_agent interrupt_agent close_agent")]: FREE,
  [inAgentNamespaces("spawn_agent resume_agent followup_task send_message send_input")]: DELEGATING,
  update_plan: todoList((input) =>
    [{ explanation: valueIn(input, "explanation") }, valueIn(input, "plan") ?? []].flat(),
  ),
  // Codex asks a second time, as `apply_patch`, about a command that is only a patch.
  Bash: shell({ command: "command" }),
  // Only the rollout has these names for it.
  "exec_command shell_command": {
    kind: "other",
    effect: () => undefined,
    action: shell({ command: commandIn }).action,
  },
  apply_patch: patcher(commandIn),
});

function inAgentNamespaces(tools: string): string {
  return names(tools)
    .map((name) => `${name} collaboration${name} multi_agent_v1${name}`)
    .join(" ");
}

/** A command or a patch, as a hook spells it or as the rollout does. */
function commandIn(input: unknown): unknown {
  return typeof input === "string" ? input : (valueIn(input, "command") ?? valueIn(input, "cmd"));
}
