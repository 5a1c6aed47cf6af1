// Gemini CLI's tools. The preload gives an editing tool's `file_path` as Gemini has resolved it.
import { isUtf8 } from "node:buffer";
import type { FileEdit } from "../../intents/edit.ts";
import { pathWithin, realDestination } from "../../system/paths.ts";
import { replaceExactly } from "../kit/text-edits.ts";
import { ToolTable, type ToolUse } from "../kit/tool-table.ts";
import { ASKING, DELEGATING, editor, FREE, shell, textIn, todoList, valueIn, viewer } from "../kit/tools.ts";

const FREE_TOOLS = `glob grep_search list_directory read_many_files google_web_search web_fetch get_internal_docs
  list_mcp_resources read_mcp_resource list_background_processes read_background_output
  activate_skill enter_plan_mode update_topic complete_task
  tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize`;

/** What Gemini may take for a model's slip in escaping, and mend before it writes. */
const ESCAPE = /\\[ntr'"`\\\n]/;

/** Its setup is the paths of Gemini's own notes: its memory, and the plans of its plan mode. */
export const TOOLS = new ToolTable<string[]>(
  {
    [FREE_TOOLS]: FREE,
    "ask_user exit_plan_mode": ASKING,
    invoke_agent: DELEGATING,
    read_file: viewer("file_path"),
    write_todos: todoList("todos"),
    "tracker_create_task tracker_update_task": todoList((input) => [input]),
    run_shell_command: shell({ command: "command", cwd: "dir_path" }),
    write_file: editor("write", { path: "file_path", content: "content" }, editBy(written)),
    replace: editor("replace", { path: "file_path", content: "new_string" }, editBy(replaced)),
  },
  (file, notes) => notes.some((path) => pathWithin(realDestination(path), file) !== undefined),
);

/** The new text of a file, or nothing if that is not known. A new file has no `text`. */
type Rewrite = (input: unknown, text: string | undefined) => string | undefined;

/** Both tools give a file CRLF throughout if it had any. To them a byte order mark is text like any other. */
function editBy(rewrite: Rewrite): (use: ToolUse, file: string) => FileEdit {
  return ({ input }, file) => ({
    file,
    apply(before) {
      const text = before?.toString();
      const edited = before && !isUtf8(before) ? undefined : rewrite(input, text);
      if (edited === undefined) return "unknown";
      return Buffer.from(text?.includes("\r\n") ? edited.replace(/\r?\n/g, "\r\n") : edited);
    },
  });
}

function written(input: unknown): string | undefined {
  const content = textIn(input, "content");
  return valueIn(input, "mendsEscapes") && ESCAPE.test(content ?? "") ? undefined : content;
}

function replaced(input: unknown, text: string | undefined): string | undefined {
  const [sought = "", replacement = ""] = ["old_string", "new_string"].map((key) => textIn(input, key));
  if (text === undefined) return sought === "" ? replacement : undefined;
  const all = valueIn(input, "allow_multiple") === true;
  const edited = replaceExactly(withLf(text), withLf(sought), withLf(replacement), all);
  // The file keeps its last newline, or its lack of one.
  return edited?.replace(/\n?$/, text.endsWith("\n") ? "\n" : "");
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
