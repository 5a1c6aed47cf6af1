// Copilot CLI's tools. Which of the editing ones a model has depends on the model.
import { pathWithin } from "../../system/paths.ts";
import { textEdit } from "../kit/text-edits.ts";
import { type Tool, ToolTable } from "../kit/tool-table.ts";
import { ASKING, DELEGATING, editor, FREE, patcher, shell, textIn, todoList, viewer } from "../kit/tools.ts";
import { editsOfCopilotPatch, replacementIn } from "./edits.ts";

const FREE_TOOLS = `grep rg glob lsp web_fetch web_search fetch_copilot_cli_documentation skill tool_search_tool
  lexical_code_search semantic_code_search read_bash stop_bash list_bash read_agent list_agents session_store_sql
  session_history get_context_remaining new_context context_board read_inbox read_memories store_memory vote_memory
  manage_schedule report_intent task_complete`;

const VIEW = viewer("path");
const CREATE = editor("write", { path: "path", content: "file_text" }, ({ input }, file) =>
  textEdit(file, () => textIn(input, "file_text")),
);
const EDIT = editor("replace", { path: "path", content: "new_str" }, ({ input }, file) =>
  replacementIn(file, textIn(input, "old_str"), textIn(input, "new_str")),
);
const byCommand = (input: unknown): Tool =>
  textIn(input, "command") === "view" ? VIEW : textIn(input, "command") === "create" ? CREATE : EDIT;

/** The setup is the real path of Copilot's own folder, where each conversation keeps its plan and its notes. */
export const TOOLS = new ToolTable<string>(
  {
    [FREE_TOOLS]: FREE,
    "ask_user exit_plan_mode": ASKING,
    "task write_agent search_code_subagent execution_subagent": DELEGATING,
    // Its to-do list is a table in a database of the conversation's own.
    sql: todoList((input) =>
      [...(textIn(input, "query") ?? "").matchAll(/'([^']*(?:''[^']*)*)'/g)].map(([, text = ""]) => ({
        text: text.replaceAll("''", "'"),
      })),
    ),
    bash: shell({ command: "command" }),
    view: VIEW,
    create: CREATE,
    edit: EDIT,
    str_replace_editor: {
      kind: "editing",
      effect: (use) => byCommand(use.input).effect(use, undefined),
      action: (use) => byCommand(use.input).action?.(use),
    },
    apply_patch: patcher((input) => textIn(input, "input") ?? input, editsOfCopilotPatch),
  },
  (file, home) => pathWithin(home, file)?.startsWith("session-state/") ?? false,
);
