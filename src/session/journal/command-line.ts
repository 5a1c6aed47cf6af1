// Spells a call as tether's own agent would, so that `tool_cmd` reads alike in every session.

import { excerpt } from "../../core/excerpt.ts";
import { redactJson } from "../../core/redaction.ts";
import { names, shellQuote } from "../../core/text.ts";
import type { RecordedStep } from "../../store/record.ts";
import { pathWithin } from "../../system/paths.ts";
import type { RecordedAction } from "./events.ts";

const COMMAND_LENGTH = 2000;
const ARGUMENT_LENGTH = 200;
const STDIN_LENGTH = 2000;
/** The first of these that a tool's input has is its main argument. */
const MAIN_ARGUMENTS = names("pattern query url description task_name skill name path file_path filePath");
const PLAIN_WORD = /^[^\s'"\\$`;&|<>()*?#]+$/;

export type ToolCommand = Pick<RecordedStep, "toolCmd" | "toolStdin">;

export function commandLineOf(action: RecordedAction, worktree: string): ToolCommand {
  const shown = (path: string): string => (path.startsWith("/") && pathWithin(worktree, path)) || path;
  if (action.kind === "shell") return lineOf(`bash ${action.command}`);
  if (action.kind !== "other") {
    const words = action.paths.map(shown).map((path) => (PLAIN_WORD.test(path) ? path : shellQuote(path)));
    return lineOf(["edit", action.kind, ...words].join(" "), action.content);
  }
  const { tool, input } = action;
  if (typeof input === "string") return lineOf(tool, input);
  // As an object, since a key may be all that shows its value to be a secret.
  const fields: Record<string, unknown> = redactJson({ ...(input as object) });
  const main = MAIN_ARGUMENTS.map((name) => fields[name]).find((value) => typeof value === "string");
  return lineOf(main ? `${tool} ${excerpt(shown(main), ARGUMENT_LENGTH)}` : tool, JSON.stringify(fields));
}

function lineOf(command: string, stdin?: string): ToolCommand {
  return {
    toolCmd: excerpt(command, COMMAND_LENGTH),
    toolStdin: stdin === undefined ? null : excerpt(stdin, STDIN_LENGTH),
  };
}
