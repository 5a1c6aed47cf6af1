// pi's tools. An extension may add others, or put its own in the place of any of these.
import { textOf } from "../kit/content.ts";
import { type AgentCall, type Tool, ToolTable, type ToolUse } from "../kit/tool-table.ts";
import { editor, FREE, shell, textIn, valueIn, viewer } from "../kit/tools.ts";
import { editOfReplacements, editOfWrite, existingSpelling, expandPath } from "./edits.ts";
import type { EventOf } from "./events.ts";

const SHELLS = {
  bash: shell({ command: "command" }),
  powershell: shell({ command: "command" }, "PowerShell"),
};

export const TOOLS = new ToolTable<void>({
  ...SHELLS,
  // The calls that a `codemode` script makes are judged in turn.
  "grep find ls tool_search codemode": FREE,
  read: viewer(pathIn),
  write: editor("write", { path: pathIn, content: "content" }, editOfWrite),
  edit: inAnySpelling(editor("replace", { path: pathIn, content: newTextIn }, editOfReplacements)),
});

/** An extension's tool of the same name is known only by its input, so it is never free, and its bytes are unknown. */
const REPLACED_TOOLS = new ToolTable<void>({
  ...SHELLS,
  "write edit": editor("write", { path: pathIn }, (_, file) => ({ file, apply: () => "unknown" })),
});

/** `source` is where the tool is defined. */
export function callOf(use: ToolUse, source: string | undefined): AgentCall {
  return (source?.startsWith("builtin:") ? TOOLS : REPLACED_TOOLS).callOf(use);
}

export function hasFailedByExit({ toolName, isError, result }: EventOf<"tool_execution_end">): boolean {
  return isError && toolName in SHELLS && /Command exited with code \d+$/.test(textOf(result.content));
}

function inAnySpelling(tool: Tool): Tool {
  return {
    ...tool,
    effect(use, setup) {
      const path = pathIn(use.input);
      const input = { ...Object(use.input), path: path && existingSpelling(path, use.cwd) };
      return tool.effect({ ...use, input }, setup);
    },
  };
}

function pathIn(input: unknown): string | undefined {
  const path = textIn(input, "path");
  return path && expandPath(path);
}

function newTextIn(input: unknown): string {
  return [valueIn(input, "edits") ?? input]
    .flat()
    .map((edit) => textIn(edit, "newText"))
    .join("\n");
}
