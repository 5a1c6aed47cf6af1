// The lines of Copilot CLI's transcript that tether reads, and what they add to the record.
import * as z from "zod";
import { reportedTime, tokenCount } from "../../core/reported-numbers.ts";
import type { AgentEvent } from "../../session/journal/events.ts";
import { TOOLS } from "./tools.ts";

const text = z.string().optional();
const common = z.object({ id: z.string(), timestamp: z.string().transform(reportedTime), agentId: text });
const line = <const Types extends string[], Shape extends z.ZodRawShape>(types: Types, data: Shape) =>
  common.extend({ type: z.literal(types), data: z.object(data) });

const requestSchema = z.object({
  toolCallId: z.string(),
  name: z.string(),
  arguments: z.unknown().optional(),
});

export const lineSchema = z.discriminatedUnion("type", [
  line(["user.message"], {
    source: text,
    delivery: text,
    agentMode: text,
    isAutopilotContinuation: z.boolean().optional(),
  }),
  line(["assistant.message"], {
    apiCallId: text,
    content: z.string(),
    reasoningText: text,
    toolRequests: z.array(requestSchema).default([]),
  }),
  line(["session.usage_record"], {
    usage: z.object({ apiCallId: text, model: text, inputTokens: tokenCount, outputTokens: tokenCount }),
  }),
  line(["tool.execution_complete"], {
    toolCallId: z.string(),
    success: z.boolean(),
    result: z.object({ content: text }).optional(),
    error: z.object({ message: z.string() }).optional(),
    shellExecution: z.object({ exitCode: z.number() }).optional(),
  }),
  line(["system.notification"], { kind: z.object({ shellId: text }) }),
  line(["session.mode_changed"], { newMode: z.string() }),
  line(["session.error"], { errorType: text }),
  line(["subagent.completed", "subagent.failed"], { cancelled: z.boolean().optional() }),
  line(["permission.requested"], { resolvedByHook: z.boolean().optional() }),
  line(["permission.completed", "assistant.turn_start", "subagent.started", "abort", "hook.start"], {}),
]);
export type Line = z.infer<typeof lineSchema>;
export type ToolRequest = z.infer<typeof requestSchema>;

const MALFORMED = /^(?:Invalid inputs|Tool '.*' does not exist|Multiple validation errors)/;

export function recordedEventsIn(
  { type, data, id, timestamp: at, agentId }: Line,
  cwd: string,
): AgentEvent[] {
  const replyOf = (apiCallId = id) => ({ id: apiCallId, fromSubagent: agentId !== undefined });
  if (type === "session.usage_record") {
    const { apiCallId, ...usage } = data.usage;
    return [{ at, kind: "usage", reply: replyOf(apiCallId), ...usage }];
  }
  if (type === "tool.execution_complete") {
    const output = data.error?.message ?? data.result?.content ?? "";
    const failedByExit = Boolean(data.shellExecution?.exitCode) || undefined;
    const failure = MALFORMED.test(output) ? "syntax_error" : "tool_error";
    const outcome = data.success && !failedByExit ? "ok" : failure;
    return [{ at, kind: "result", callId: data.toolCallId, outcome, output, failedByExit }];
  }
  if (type !== "assistant.message") return [];
  const reply = replyOf(data.apiCallId);
  const events: AgentEvent[] = [];
  if (data.reasoningText) events.push({ at, kind: "thinking", reply, text: data.reasoningText });
  if (data.content) events.push({ at, kind: "text", reply, text: data.content });
  for (const { toolCallId: callId, name: tool, arguments: input } of data.toolRequests)
    events.push({ at, kind: "call", reply, callId, action: TOOLS.actionOf({ tool, input, cwd }) });
  return events;
}
