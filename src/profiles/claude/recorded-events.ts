// What the lines of a transcript add to the record.
import * as z from "zod";
import { reportedNumber, reportedTime } from "../../core/reported-numbers.ts";
import type { AgentEvent, CallOutcome } from "../../session/journal/events.ts";
import { textOf } from "../kit/content.ts";
import { TOOLS } from "./tools.ts";

const REJECTED = /^<tool_use_error>(?:InputValidationError|Error: No such tool)/;
const EXITED = /^Exit code \d/;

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
    if (block.type === "tool_use") {
      const action = TOOLS.actionOf({ tool: block.name, input: block.input, cwd: line.cwd });
      return [{ at, kind: "call", reply, callId: block.id, action }];
    }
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
