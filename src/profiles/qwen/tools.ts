// Qwen Code's tools. One that is called through `tool_call` reaches the hook under its own name.
import { pathWithin } from "../../system/paths.ts";
import { replaceExactly, textEdit } from "../kit/text-edits.ts";
import { ToolTable } from "../kit/tool-table.ts";
import { DELEGATING, editor, FREE, shell, textIn, todoList, valueIn, viewer } from "../kit/tools.ts";

// A question is put to the user before its call's hook comes, so by then it is no asking tool.
const FREE_TOOLS = `glob grep_search list_directory lsp zoom_image display_image web_fetch web_search
  read_mcp_resource tool_search skill ask_user_question enter_plan_mode exit_plan_mode save_memory
  structured_output report_findings record_artifact record_source get_goal update_goal propose_goal
  cron_create cron_list cron_delete loop_wakeup list_agents task_stop task_create task_update task_list
  team_plan_approval request_shutdown`;

const OWN_NOTES = /^(?:memories|plans|projects\/[^/]+\/memory)\//;

/** The setup is the real path of Qwen Code's own folder. */
export const TOOLS = new ToolTable<string>(
  {
    [FREE_TOOLS]: FREE,
    "agent send_message": DELEGATING,
    read_file: viewer("file_path"),
    todo_write: todoList("todos"),
    "run_shell_command monitor": shell({ command: "command", cwd: "directory" }),
    write_file: editor("write", { path: "file_path", content: "content" }, ({ input }, file) =>
      textEdit(file, (text = "") => withLineEndsOf(text, textIn(input, "content"))),
    ),
    edit: editor("replace", { path: "file_path", content: "new_string" }, ({ input }, file) =>
      textEdit(file, (text) => withLineEndsOf(text ?? "", edited(text?.replaceAll("\r\n", "\n"), input))),
    ),
    notebook_edit: editor("replace", { path: "notebook_path", content: "new_source" }, (_, file) => ({
      file,
      apply: () => "unknown",
    })),
  },
  (file, home) => OWN_NOTES.test(pathWithin(home, file) ?? ""),
);

function edited(text: string | undefined, input: unknown): string | undefined {
  const [sought = "", replacement = ""] = [textIn(input, "old_string"), textIn(input, "new_string")];
  if (text === undefined) return sought === "" ? replacement : undefined;
  // Text that is deleted takes its line's end with it.
  const endsLine = replacement === "" && /[^\n]$/.test(sought) && text.includes(`${sought}\n`);
  const all = valueIn(input, "replace_all") === true;
  return replaceExactly(text, endsLine ? `${sought}\n` : sought, replacement, all);
}

/** A file that has one CRLF is written with CRLF throughout. */
function withLineEndsOf(before: string, text: string | undefined): string | undefined {
  return before.includes("\r\n") ? text?.replace(/\r?\n/g, "\r\n") : text;
}
