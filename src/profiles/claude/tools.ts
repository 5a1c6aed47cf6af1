// What each of Claude Code's tools can do to the repository.
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { nameSet } from "../../core/text.ts";
import type { ShellScript, ToolEffect } from "../../session/checkpoints.ts";
import { ancestorsOf, isCheckout, pathWithin, realDestination } from "../../system/paths.ts";
import { todoEffect } from "../kit/todo-list.ts";
import { effectOfUnknownTool } from "../kit/unknown-tool.ts";
import { editOf } from "./edits.ts";
import { effectOfSkill } from "./skills.ts";
import { type ClaudeUserSettings, configFolder } from "./user-settings.ts";

const FREE_TOOLS = nameSet(
  `Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch
  ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool RefreshMcpTools McpTaskCheck ReadNotifications
  TodoRead TaskGet TaskList CronList ScheduleWakeup ListAgents TaskOutput TaskStop BashOutput
  AskUserQuestion SendUserMessage PushNotification ReportFindings StructuredOutput EnterPlanMode ExitPlanMode
  ProposeGoal ProposeSkills OfferChromeSetup ShowOnboardingRolePicker`,
);
const READS_OF_PROJECTS = /^project_(?:info|read|search|memory_list|memory_read)$/;
export const SHELL_TOOLS = new Set(["Bash", "Monitor", "PowerShell"]);
const DELEGATING_TOOLS = new Set(["Agent", "Task", "SendMessage"]);
export const EDITING_TOOLS = new Set(["Write", "Edit", "MultiEdit", "NotebookEdit"]);

export interface ClaudeToolUse {
  tool_name: string;
  tool_input: Record<string, unknown>;
  cwd: string;
}

export function effectOf(use: ClaudeToolUse, user: ClaudeUserSettings): ToolEffect {
  const { tool_name: tool, tool_input: input, cwd } = use;
  const effect = effectOfPlanCarrier(use);
  if (effect) return effect;
  if (FREE_TOOLS.has(tool)) return { kind: "none" };
  // A subagent on another machine would have no hooks.
  if (DELEGATING_TOOLS.has(tool) && input.isolation !== "remote") return { kind: "delegate" };
  // A Monitor with no command only listens to a WebSocket.
  if (tool === "Monitor" && input.command === undefined) return { kind: "none" };
  if (tool === "Projects" && READS_OF_PROJECTS.test(String(input.method))) return { kind: "none" };
  if (tool === "Skill" && typeof input.skill === "string")
    return effectOfSkill(input.skill, String(input.args ?? ""), cwd, user);
  if (tool === "ExitWorktree" && input.action === "remove")
    return { kind: "change", tool, mayRun: removalOfWorktree(cwd, input.discard_changes === true) };

  const written = input.file_path ?? input.notebook_path;
  if (!EDITING_TOOLS.has(tool) || typeof written !== "string") return effectOfUnknownTool(tool, input, cwd);
  const file = realDestination(resolve(cwd, written));
  return isOwnNote(file, user) ? { kind: "none" } : { kind: "edit", edits: [editOf(tool, input, file)] };
}

/** The effect of a tool whose input may hold a plan: a shell, or the to-do list. */
export function effectOfPlanCarrier({
  tool_name: tool,
  tool_input: input,
  cwd,
}: ClaudeToolUse): ToolEffect | undefined {
  if (tool === "TodoWrite") return todoEffect(input.todos);
  if (tool === "TaskCreate" || tool === "TaskUpdate") return todoEffect([input]);
  if (!SHELL_TOOLS.has(tool) || typeof input.command !== "string") return undefined;
  return { kind: "shell", command: input.command, cwd, ...(tool === "PowerShell" && { otherShell: tool }) };
}

/** What `ExitWorktree` does, in git's words. Unless it is told to discard changes, it leaves a worktree that has any. */
function removalOfWorktree(cwd: string, discardsChanges: boolean): ShellScript {
  const command = discardsChanges
    ? "git worktree remove --force .; git update-ref -d HEAD"
    : "git worktree remove .";
  return { command, cwd: ancestorsOf(cwd).find(isCheckout) ?? cwd };
}

/** Whether a file is plan mode's draft or the agent's memory, which even a mere question may write. */
function isOwnNote(file: string, user: ClaudeUserSettings): boolean {
  if (!file.endsWith(".md")) return false;
  const config = realDestination(configFolder());
  if (/^(?:plans|projects\/[^/]+\/memory)\//.test(pathWithin(config, file) ?? "")) return true;
  return [user.get("plansDirectory"), user.get("autoMemoryDirectory")].some(
    (folder) => folder && dirname(file) === realDestination(resolve(folder.replace(/^~(?=\/)/, homedir))),
  );
}
