// What the lines of a transcript add to the record.
import { resolve } from "node:path";
import * as z from "zod";
import { reportedNumber, reportedTime } from "../../core/reported-numbers.ts";
import type { AgentEvent, CallOutcome, RecordedAction } from "../../session/journal/events.ts";
import { textOf } from "../kit/content.ts";
import { SHELL_TOOLS } from "./tools.ts";

const REJECTED = /^<tool_use_error>(?:InputValidationError|Error: No such tool)/;
const EXITED = /^Exit code \d/;
const FILE_TOOLS = new Map<string, "view" | "write" | "replace">([
  ["Read", "view"],
  ["Write", "write"],
  ["Edit", "replace"],
  ["MultiEdit", "replace"],
  ["NotebookEdit", "replace"],
]);

const count = reportedNumber.catch(0);
const blockSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("thinking"), thinking: z.string() }),
  z.object({
    type: z.literal("tool_use"),
    id: z.string(),
    name: z.string(),
    input: z.record(z.string(), z.unknown()).catch({}),
  }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: z.unknown().optional(),
    is_error: z.boolean().optional(),
  }),
]);
const lineSchema = z.object({
  type: z.enum(["assistant", "user"]),
  timestamp: z.string(),
  cwd: z.string().default("/"),
  message: z.object({
    id: z.string().default(""),
    model: z.string().optional(),
    content: z.array(z.unknown()),
    usage: z
      .object({
        input_tokens: count,
        cache_read_input_tokens: count,
        cache_creation_input_tokens: count,
        output_tokens: count,
      })
      .optional(),
  }),
});

/**
 * The events in one line. A reply has a line for each block: all repeat its input count, but only the last
 * has its full output count.
 */
export function recordedEventsIn(record: unknown, fromSubagent: boolean): AgentEvent[] {
  const line = lineSchema.safeParse(record).data;
  // Claude Code writes errors and the output of local commands in the assistant's name.
  if (!line || line.message.model === "<synthetic>") return [];
  const { id, model, content, usage } = line.message;
  const at = reportedTime(line.timestamp);
  const reply = { id, fromSubagent };

  const events = content.flatMap((item): AgentEvent[] => {
    const block = blockSchema.safeParse(item).data;
    if (block?.type === "tool_result") {
      const output = textOf(block.content);
      const outcome = outcomeOf(block.is_error, output);
      const failedByExit = (block.is_error && EXITED.test(output)) || undefined;
      return [{ at, kind: "result", callId: block.tool_use_id, outcome, output, failedByExit }];
    }
    if (!block || line.type === "user") return [];
    if (block.type === "tool_use")
      return [
        { at, kind: "call", reply, callId: block.id, action: actionOf(block.name, block.input, line.cwd) },
      ];
    return [{ at, kind: block.type, reply, text: block.type === "text" ? block.text : block.thinking }];
  });
  if (!usage) return events;
  const inputTokens = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
  return [...events, { at, kind: "usage", reply, model, inputTokens, outputTokens: usage.output_tokens }];
}

function outcomeOf(isError: boolean | undefined, output: string): CallOutcome {
  if (!isError) return "ok";
  return REJECTED.test(output) ? "syntax_error" : "tool_error";
}

function actionOf(tool: string, input: Record<string, unknown>, cwd: string): RecordedAction {
  if (SHELL_TOOLS.has(tool) && typeof input.command === "string")
    return { kind: "shell", command: input.command };
  const kind = FILE_TOOLS.get(tool);
  const path = input.file_path ?? input.notebook_path;
  if (!kind || typeof path !== "string") return { kind: "other", tool, input };
  const content = [input.content, input.new_string].find((text) => typeof text === "string");
  return { kind, paths: [resolve(cwd, path)], content };
}
