// Claude Code's tools.
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import type { ShellScript } from "../../session/checkpoints.ts";
import { ancestorsOf, isCheckout, pathWithin, realDestination } from "../../system/paths.ts";
import { type Tool, ToolTable } from "../kit/tool-table.ts";
import { ASKING, editor, FREE, judgedBy, shell, textIn, todoList, valueIn, viewer } from "../kit/tools.ts";
import { editOf } from "./edits.ts";
import { effectOfSkill } from "./skills.ts";
import { type ClaudeUserSettings, configFolder } from "./user-settings.ts";

const FREE_TOOLS = `Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch
  ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool RefreshMcpTools McpTaskCheck ReadNotifications
  TodoRead TaskGet TaskList CronList ScheduleWakeup ListAgents TaskOutput TaskStop BashOutput
  SendUserMessage PushNotification ReportFindings StructuredOutput EnterPlanMode
  ProposeGoal ProposeSkills OfferChromeSetup ShowOnboardingRolePicker`;
const READS_OF_PROJECTS = /^project_(?:info|read|search|memory_list|memory_read)$/;
const BASH = shell({ command: "command" });

export const TOOLS = new ToolTable<ClaudeUserSettings>(
  {
    [FREE_TOOLS]: FREE,
    "AskUserQuestion ExitPlanMode": ASKING,
    Read: viewer("file_path"),
    Write: claudeEditor("write", "file_path", "content"),
    "Edit MultiEdit": claudeEditor("replace", "file_path", "new_string"),
    NotebookEdit: claudeEditor("replace", "notebook_path"),
    TodoWrite: todoList("todos"),
    "TaskCreate TaskUpdate": todoList((task) => [task]),
    Bash: BASH,
    PowerShell: shell({ command: "command" }, "PowerShell"),
    // With no command, it only listens to a WebSocket.
    Monitor: {
      ...BASH,
      effect: (use) => (valueIn(use.input, "command") === undefined ? { kind: "none" } : BASH.effect(use)),
    },
    // A subagent on another machine would have no hooks.
    "Agent Task SendMessage": judgedBy(({ input }) =>
      textIn(input, "isolation") === "remote" ? undefined : { kind: "delegate" },
    ),
    Projects: judgedBy(({ input }) =>
      READS_OF_PROJECTS.test(textIn(input, "method") ?? "") ? { kind: "none" } : undefined,
    ),
    Skill: judgedBy(({ input, cwd }, user) => {
      const name = textIn(input, "skill");
      return name === undefined
        ? undefined
        : effectOfSkill(name, String(valueIn(input, "args") ?? ""), cwd, user);
    }),
    ExitWorktree: judgedBy(({ tool, input, cwd }) => {
      if (textIn(input, "action") !== "remove") return undefined;
      return {
        kind: "change",
        tool,
        mayRun: removalOfWorktree(cwd, valueIn(input, "discard_changes") === true),
      };
    }),
  },
  isOwnNote,
);

function claudeEditor(kind: "write" | "replace", path: string, content?: string): Tool {
  return editor(kind, { path, content }, ({ tool, input }, file) => editOf(tool, input, file));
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
