// OpenCode's tools.
import { dirname, join } from "node:path";
import { realDestination } from "../../system/paths.ts";
import { ToolTable } from "../kit/tool-table.ts";
import { DELEGATING, editor, FREE, patcher, shell, textIn, todoList, viewer } from "../kit/tools.ts";
import { editOfReplacement, editOfWrite } from "./edits.ts";
import { dataFolder } from "./enabled-providers.ts";
import { editsOfOpenCodePatch } from "./patch-edits.ts";
import { COMMENT_MARK } from "./protocol.ts";

/** OpenCode puts this tool in the place of a call that it cannot read. */
export const INVALID_TOOL = "invalid";

// `skill` only loads text. A script given to `execute` can only call MCP tools, each of which asks by itself.
// OpenCode's events say when `question` asks.
const FREE_TOOLS = `glob grep list lsp webfetch websearch codesearch todoread question skill execute
  plan_enter plan_exit list_mcp_resources list_mcp_resource_templates read_mcp_resource StructuredOutput`;

/** The table's setup is the folders whose Markdown is the agent's own notes. */
export const TOOLS = new ToolTable<string[]>(
  {
    [FREE_TOOLS]: FREE,
    task: DELEGATING,
    todowrite: todoList("todos"),
    read: viewer("filePath"),
    write: editor("write", { path: "filePath", content: "content" }, editOfWrite),
    edit: editor("replace", { path: "filePath", content: "newString" }, editOfReplacement),
    apply_patch: patcher("patchText", editsOfOpenCodePatch),
    bash: {
      ...shell({ command: "command", cwd: "workdir" }),
      action: shell({ command: commandAsWritten }).action,
    },
    [INVALID_TOOL]: {
      ...FREE,
      action({ input }) {
        const tool = textIn(input, "tool");
        return tool === undefined ? undefined : { kind: "other", tool, input: {} };
      },
    },
  },
  (file, noteFolders) => file.endsWith(".md") && noteFolders.includes(dirname(file)),
);

/** Where the plan agent keeps its drafts. */
export function planFolders(worktree: string, env: NodeJS.ProcessEnv): string[] {
  return [join(worktree, ".opencode/plans"), join(dataFolder(env), "plans")].map((folder) =>
    realDestination(folder),
  );
}

/** A command as the model wrote it. The plugin turns one that prints a plan into comments. */
function commandAsWritten(input: unknown): string | undefined {
  const command = textIn(input, "command");
  return command?.startsWith(COMMENT_MARK) ? command.replaceAll(COMMENT_MARK, "") : command;
}
