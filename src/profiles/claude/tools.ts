// What each of Claude Code's tools can do to the repository.
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { nameSet } from "../../core/text.ts";
import type { ToolEffect } from "../../session/checkpoints.ts";
import { pathWithin, realDestination } from "../../system/paths.ts";
import { editOf } from "./edits.ts";
import { configFolder, type UserSettings } from "./user-settings.ts";

// Not `Skill`: the shell commands inside a skill run with no hook of their own.
const FREE_TOOLS = nameSet(
  `Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch
  ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool McpTaskCheck ReadNotifications
  TodoRead TodoWrite TaskCreate TaskGet TaskList TaskUpdate CronList
  AskUserQuestion SendUserMessage ReportFindings StructuredOutput EnterPlanMode ExitPlanMode
  ListAgents TaskOutput TaskStop BashOutput`,
);
const DELEGATING_TOOLS = new Set(["Agent", "Task", "SendMessage"]);
const EDITING_TOOLS = new Set(["Write", "Edit", "MultiEdit", "NotebookEdit"]);

export interface ToolUse {
  tool_name: string;
  tool_input: Record<string, unknown>;
  cwd: string;
}

export function effectOf(
  { tool_name: tool, tool_input: input, cwd }: ToolUse,
  user: UserSettings,
): ToolEffect {
  if (FREE_TOOLS.has(tool)) return { kind: "none" };
  // A subagent on another machine would have no hooks.
  if (DELEGATING_TOOLS.has(tool) && input.isolation !== "remote") return { kind: "delegate" };
  if (tool === "Bash" && typeof input.command === "string")
    return { kind: "shell", command: input.command, cwd };

  const written = input.file_path ?? input.notebook_path;
  if (!EDITING_TOOLS.has(tool) || typeof written !== "string") return { kind: "change" };
  const file = realDestination(resolve(cwd, written));
  return isOwnNote(file, user) ? { kind: "none" } : { kind: "edit", edits: [editOf(tool, input, file)] };
}

/** Plan mode's draft and the agent's memory are its notes, which a mere question may write. */
function isOwnNote(file: string, user: UserSettings): boolean {
  if (!file.endsWith(".md")) return false;
  const config = realDestination(configFolder());
  if (/^(?:plans|projects\/[^/]+\/memory)\//.test(pathWithin(config, file) ?? "")) return true;
  return [user.get("plansDirectory"), user.get("autoMemoryDirectory")].some(
    (folder) => folder && dirname(file) === realDestination(resolve(folder.replace(/^~(?=\/)/, homedir))),
  );
}
