// The rows that a table of tools is made of. Each is told where a call's input keeps what it needs.
import { resolve } from "node:path";
import * as z from "zod";
import type { FileEdit } from "../../intents/edit.ts";
import type { ToolEffect } from "../../session/checkpoints.ts";
import type { RecordedAction } from "../../session/journal/events.ts";
import { realDestination } from "../../system/paths.ts";
import { editsOfPatch } from "./patch/edits-of-patch.ts";
import { parsePatch } from "./patch/parse-patch.ts";
import type { PlanCarrier, Tool, ToolUse } from "./tool-table.ts";

/** A key of a call's input, or a function that finds the value there. */
type Field = string | ((input: unknown) => unknown);

interface FileFields {
  path: Field;
  /** The new text, for the record. */
  content?: Field;
}

const FINISHED = ["completed", "cancelled", "deleted"];

const todoListSchema = z.array(z.record(z.string(), z.unknown())).catch([]);

/** A tool that only reads, or keeps the agent's own state. */
export const FREE: Tool = { kind: "other", effect: () => ({ kind: "none" }) };

/** A tool that puts a question to the user. */
export const ASKING: Tool = { kind: "asking", effect: () => ({ kind: "none" }) };

/** A tool that starts a subagent, whose own calls are hooked in turn. */
export const DELEGATING: Tool = { kind: "other", effect: () => ({ kind: "delegate" }) };

/** A tool with a rule of its own. */
export function judgedBy<Setup>(effect: (use: ToolUse, setup: Setup) => ToolEffect | undefined): Tool<Setup> {
  return { kind: "other", effect };
}

/** A tool that sets a to-do list. The texts of an item may be under any keys. */
export function todoList(list: Field): PlanCarrier {
  return {
    kind: "todo",
    effect: ({ input }) => ({
      kind: "todo",
      items: todoListSchema
        .parse(valueIn(input, list))
        .filter(({ status }) => !FINISHED.includes(String(status)))
        .flatMap((item) => Object.values(item).filter((value) => typeof value === "string")),
    }),
  };
}

/** A shell. `otherShell` is its name if it is no POSIX one. */
export function shell(fields: { command: Field; cwd?: Field }, otherShell?: string): PlanCarrier {
  return {
    kind: "shell",
    effect({ input, cwd }) {
      const command = textIn(input, fields.command);
      if (command === undefined) return undefined;
      const folder = resolve(cwd, textIn(input, fields.cwd) ?? "");
      return { kind: "shell", command, cwd: folder, ...(otherShell && { otherShell }) };
    },
    action({ input }) {
      const command = textIn(input, fields.command);
      return command === undefined ? undefined : { kind: "shell", command };
    },
  };
}

/** A tool that shows one file. */
export function viewer(path: Field): Tool {
  return { ...FREE, action: (use) => fileAction("view", { path }, use) };
}

/** A tool that writes one file whole, or replaces text in it. `editOf` is given the file's real path. */
export function editor(
  kind: "write" | "replace",
  fields: FileFields,
  editOf: (use: ToolUse, file: string) => FileEdit,
): Tool {
  return {
    kind: "editing",
    effect(use) {
      const path = textIn(use.input, fields.path);
      if (path === undefined) return undefined;
      return { kind: "edit", edits: [editOf(use, realDestination(resolve(use.cwd, path)))] };
    },
    action: (use) => fileAction(kind, fields, use),
  };
}

/** An `apply_patch`. A patch that cannot be read is a change, and names no file in the record. */
export function patcher(field: Field, editsOf = editsOfPatch): Tool {
  return {
    kind: "editing",
    effect({ tool, input, cwd }) {
      const patch = textIn(input, field);
      if (patch === undefined) return undefined;
      const edits = editsOf(patch, cwd);
      return edits ? { kind: "edit", edits } : { kind: "change", tool };
    },
    action({ input, cwd }) {
      const content = textIn(input, field);
      if (content === undefined) return undefined;
      return {
        kind: "patch",
        paths: (parsePatch(content) ?? []).map(({ path }) => resolve(cwd, path)),
        content,
      };
    },
  };
}

export function valueIn(input: unknown, field: Field): unknown {
  return typeof field === "string" ? (Object(input) as Record<string, unknown>)[field] : field(input);
}

/** A field's value, if it is text. */
export function textIn(input: unknown, field: Field | undefined): string | undefined {
  const value = field === undefined ? undefined : valueIn(input, field);
  return typeof value === "string" ? value : undefined;
}

function fileAction(
  kind: "view" | "write" | "replace",
  fields: FileFields,
  { input, cwd }: ToolUse,
): RecordedAction | undefined {
  const path = textIn(input, fields.path);
  if (path === undefined) return undefined;
  return { kind, paths: [resolve(cwd, path)], content: textIn(input, fields.content) };
}
