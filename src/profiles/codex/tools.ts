// What each of Codex's tools can do to the repository. A hook names a tool with its namespace run into it.
import * as z from "zod";
import { nameSet } from "../../core/text.ts";
import type { ToolEffect } from "../../session/checkpoints.ts";
import { editsOfPatch } from "../kit/patch/edits-of-patch.ts";
import { todoEffect } from "../kit/todo-list.ts";
import { effectOfUnknownTool } from "../kit/unknown-tool.ts";

const FREE_TOOLS = nameSet(`view_image web_search webrun tool_search list_agent_models
  list_mcp_resources list_mcp_resource_templates read_mcp_resource
  get_goal create_goal update_goal clockcurr_time clocksleep get_context_remaining new_context codex_settingslist
  memorieslist memoriesread memoriessearch memoriesadd_ad_hoc_note
  request_user_input request_user_input_async message_userrequest_user_input request_permissions
  send_user_message_async send_message_to_user_async`);
const AGENT_NAMESPACE = /^(?:collaboration|multi_agent_v1)/;
const WATCHING_TOOLS = nameSet("list_agents wait_agent interrupt_agent close_agent");
const DELEGATING_TOOLS = nameSet("spawn_agent resume_agent followup_task send_message send_input");

const todoListSchema = z.object({ explanation: z.unknown().optional(), plan: z.array(z.unknown()) });
const inputSchema = z.object({ command: z.string() });

export interface CodexToolUse {
  tool_name: string;
  tool_input?: unknown;
  /** The folder of this call, which for a command need not be the conversation's. */
  cwd: string;
}

export function effectOf({ tool_name: tool, tool_input: input, cwd }: CodexToolUse): ToolEffect {
  const agentTool = tool.replace(AGENT_NAMESPACE, "");
  if (FREE_TOOLS.has(tool) || WATCHING_TOOLS.has(agentTool)) return { kind: "none" };
  if (DELEGATING_TOOLS.has(agentTool)) return { kind: "delegate" };
  if (tool === "update_plan") {
    const { explanation, plan = [] } = todoListSchema.safeParse(input).data ?? {};
    return todoEffect([{ explanation }, ...plan]);
  }

  const command = inputSchema.safeParse(input).data?.command;
  if (command === undefined) return effectOfUnknownTool(tool, input, cwd);
  // Codex asks a second time, as `apply_patch`, about a command that is only a patch.
  if (tool === "Bash") return { kind: "shell", command, cwd };
  if (tool !== "apply_patch") return effectOfUnknownTool(tool, input, cwd);
  const edits = editsOfPatch(command, cwd);
  return edits ? { kind: "edit", edits } : { kind: "change", tool };
}
