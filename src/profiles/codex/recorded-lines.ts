// What the lines of a rollout add to the record.
import * as z from "zod";
import { parseLenientJson } from "../../core/json.ts";
import { reportedNumber, reportedTime } from "../../core/reported-numbers.ts";
import type { CallOutcome, RecordedAction } from "../../session/journal/events.ts";
import { textOf } from "../kit/content.ts";
import { TOOLS } from "./tools.ts";

/** How the output of a rejected call opens, and below that of a failed one. An output carries no flag of failure. */
const REJECTED =
  /^(?:unsupported (?:custom tool )?call|failed to parse function arguments|Script failed\n.*\nOutput:\s+Script error:\nSyntaxError)/;
const FAILED =
  /^(?:Script (?:failed|terminated)|aborted|\S+ (?:verification )?failed|[\w ]+ blocked by PreToolUse hook|Exit code: -?[1-9]|(?:.+\n){1,2}(?:Process exited with code -?[1-9]|aborted by user))/;
/** The tools that run a script, or wait for one. */
const SCRIPT_TOOLS = ["exec", "wait"];

const lineSchema = z.object({
  type: z.enum(["response_item", "event_msg", "token_usage_record"]),
  timestamp: z.string(),
  payload: z.unknown(),
});
// A reply's usage. `token_count` would not do: it is a running total, and is repeated when only a rate limit has
// changed.
const usageSchema = z.object({
  model: z.string().optional(),
  usage: z.object({ input_tokens: reportedNumber, output_tokens: reportedNumber }),
});
const itemSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.unknown() }),
  z.object({
    type: z.literal("reasoning"),
    summary: z.unknown().optional(),
    content: z.unknown().optional(),
  }),
  z.object({
    type: z.literal("function_call"),
    call_id: z.string(),
    name: z.string(),
    arguments: z.string(),
  }),
  z.object({ type: z.literal("custom_tool_call"), call_id: z.string(), name: z.string(), input: z.string() }),
  z.object({
    type: z.enum(["function_call_output", "custom_tool_call_output"]),
    call_id: z.string(),
    output: z.unknown(),
  }),
]);
const completionSchema = z.object({
  type: z.literal("item_completed"),
  item: z.object({
    type: z.enum(["CommandExecution", "FileChange", "McpToolCall"]),
    id: z.string(),
    status: z.string(),
    aggregated_output: z.string().nullish(),
    stdout: z.string().nullish(),
    stderr: z.string().nullish(),
    result: z.object({ content: z.unknown().optional() }).nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
});

export interface CallResult {
  callId: string;
  outcome: CallOutcome;
  output: string;
  failedByExit?: true;
}

export type RecordedLine = { at: number } & (
  | { kind: "text" | "thinking"; text: string }
  | { kind: "usage"; model?: string; inputTokens: number; outputTokens: number }
  | { kind: "call"; callId: string; action: RecordedAction; isScript: boolean }
  /** What the model was given. */
  | ({ kind: "returned" } & CallResult)
  /** Codex's own account of a call, also of one inside a script. */
  | ({ kind: "completed" } & CallResult)
);

export function recordedLineIn(record: unknown, cwd: string): RecordedLine | undefined {
  const line = lineSchema.safeParse(record).data;
  if (!line) return undefined;
  const at = reportedTime(line.timestamp);
  if (line.type === "response_item") return lineOfItem(line.payload, at, cwd);
  if (line.type === "event_msg") return lineOfCompletion(line.payload, at);
  const { model, usage } = usageSchema.safeParse(line.payload).data ?? {};
  return (
    usage && { at, kind: "usage", model, inputTokens: usage.input_tokens, outputTokens: usage.output_tokens }
  );
}

function lineOfItem(payload: unknown, at: number, cwd: string): RecordedLine | undefined {
  const item = itemSchema.safeParse(payload).data;
  if (!item) return undefined;
  if (item.type === "message") return { at, kind: "text", text: textOf(item.content) };
  if (item.type === "reasoning")
    return { at, kind: "thinking", text: textOf(item.content) || textOf(item.summary) };
  const callId = item.call_id;
  if ("name" in item) {
    const input = item.type === "custom_tool_call" ? item.input : argumentsIn(item.arguments);
    const isScript = SCRIPT_TOOLS.includes(item.name);
    return { at, kind: "call", callId, action: TOOLS.actionOf({ tool: item.name, input, cwd }), isScript };
  }
  const output = textOf(item.output);
  return { at, kind: "returned", callId, outcome: outcomeOf(output), output };
}

function lineOfCompletion(payload: unknown, at: number): RecordedLine | undefined {
  const item = completionSchema.safeParse(payload).data?.item;
  if (!item) return undefined;
  const said = [item.stdout, item.stderr, textOf(item.result?.content), item.error?.message];
  const output = item.aggregated_output ?? said.filter(Boolean).join("\n");
  return {
    at,
    kind: "completed",
    callId: item.id,
    outcome: item.status === "completed" ? "ok" : "tool_error",
    output,
    failedByExit: (item.type === "CommandExecution" && item.status === "failed") || undefined,
  };
}

function argumentsIn(json: string): unknown {
  const parsed = parseLenientJson(json);
  return "value" in parsed ? parsed.value : json;
}

function outcomeOf(output: string): CallOutcome {
  if (REJECTED.test(output)) return "syntax_error";
  return FAILED.test(output) ? "tool_error" : "ok";
}
