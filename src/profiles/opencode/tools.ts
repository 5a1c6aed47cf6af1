// What each of OpenCode's tools can do to the repository.
import { dirname, join, resolve } from "node:path";
import { nameSet } from "../../core/text.ts";
import type { FileEdit } from "../../intents/edit.ts";
import type { ToolEffect } from "../../session/checkpoints.ts";
import { realDestination } from "../../system/paths.ts";
import { todoEffect } from "../kit/todo-list.ts";
import { effectOfUnknownTool } from "../kit/unknown-tool.ts";
import { editOf } from "./edits.ts";
import { dataFolder } from "./enabled-providers.ts";
import { editsOfOpenCodePatch } from "./patch-edits.ts";

// `skill` only loads text, and `invalid` only reports a malformed call. A script given to `execute` can
// only call MCP tools, each of which asks by itself.
const FREE_TOOLS = nameSet(`read glob grep list lsp webfetch websearch codesearch todoread question skill
  execute invalid plan_enter plan_exit list_mcp_resources list_mcp_resource_templates read_mcp_resource StructuredOutput`);

export interface OpenCodeToolUse {
  tool: string;
  args: Record<string, unknown>;
  directory: string;
}

/** A call's effect. Markdown in `noteFolders` is the agent's own notes, and writing it is no change. */
export function effectOf(use: OpenCodeToolUse, noteFolders: string[]): ToolEffect {
  const { tool, args, directory } = use;
  if (FREE_TOOLS.has(tool)) return { kind: "none" };
  if (tool === "todowrite") return todoEffect(args.todos);
  if (tool === "task") return { kind: "delegate" };
  if (tool === "bash" && typeof args.command === "string") {
    const cwd = resolve(directory, typeof args.workdir === "string" ? args.workdir : "");
    return { kind: "shell", command: args.command, cwd };
  }
  const edits = editsOf(use);
  if (!edits?.length) return effectOfUnknownTool(tool, args, directory);
  const areNotes = edits.every(({ file }) => file.endsWith(".md") && noteFolders.includes(dirname(file)));
  return areNotes ? { kind: "none" } : { kind: "edit", edits };
}

/** Where the plan agent keeps its drafts. */
export function planFolders(worktree: string, env: NodeJS.ProcessEnv): string[] {
  return [join(worktree, ".opencode/plans"), join(dataFolder(env), "plans")].map((folder) =>
    realDestination(folder),
  );
}

function editsOf({ tool, args, directory }: OpenCodeToolUse): FileEdit[] | undefined {
  if (tool === "apply_patch" && typeof args.patchText === "string")
    return editsOfOpenCodePatch(args.patchText, directory);
  if ((tool !== "write" && tool !== "edit") || typeof args.filePath !== "string") return undefined;
  return [editOf(tool, args, realDestination(resolve(directory, args.filePath)))];
}
