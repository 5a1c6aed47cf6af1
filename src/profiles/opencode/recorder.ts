// Fills the journal from OpenCode's events, which tell of a message or a part anew at every change.
import * as z from "zod";
import { openCodeTokens, reportedNumber } from "../../core/reported-numbers.ts";
import type { AgentEvent, CallOutcome, RecordedReply } from "../../session/journal/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { INVALID_TOOL, TOOLS } from "./tools.ts";

const REJECTED = /^The \S+ tool was called with invalid arguments/;

const timeSchema = z.object({ start: reportedNumber, end: reportedNumber.optional() });
const inMessage = { sessionID: z.string(), messageID: z.string() };
const messageSchema = z.object({
  role: z.literal("assistant"),
  id: z.string(),
  sessionID: z.string(),
  providerID: z.string(),
  modelID: z.string(),
  /** True for a compaction, which may have a model of its own. */
  summary: z.unknown().optional(),
  time: z.object({ created: reportedNumber }),
  tokens: openCodeTokens,
});
const wordsSchema = z.object({
  ...inMessage,
  type: z.enum(["text", "reasoning"]),
  text: z.string(),
  synthetic: z.literal(false).optional(),
  time: timeSchema.required(),
});
const toolSchema = z.object({
  ...inMessage,
  type: z.literal("tool"),
  tool: z.string(),
  callID: z.string(),
  state: z.object({
    status: z.enum(["running", "completed", "error"]),
    input: z.record(z.string(), z.unknown()).catch({}),
    output: z.string().optional(),
    error: z.string().optional(),
    metadata: z.object({ exit: z.unknown().optional() }).optional(),
    time: timeSchema,
  }),
});
const eventSchema = z.object({
  type: z.enum(["message.updated", "message.part.updated"]),
  properties: z.object({
    info: messageSchema.optional(),
    part: z.union([toolSchema, wordsSchema]).optional(),
  }),
});

interface Followed {
  /** The time of the first prompt. Anything earlier is history, as in the copy that a fork makes. */
  since: number;
  directory: string;
}

export class OpenCodeRecorder {
  private readonly journal: Pick<Journal, "record">;
  private readonly isSubagent: (sessionID: string) => boolean;
  private readonly followed = new Map<string, Followed>();

  constructor(journal: Pick<Journal, "record">, isSubagent: (sessionID: string) => boolean) {
    this.journal = journal;
    this.isSubagent = isSubagent;
  }

  follow(sessionID: string, directory: string, now: number): void {
    if (!this.followed.has(sessionID)) this.followed.set(sessionID, { since: now, directory });
  }

  take(event: unknown): void {
    const { info, part } = eventSchema.safeParse(event).data?.properties ?? {};
    const sessionID = (info ?? part)?.sessionID ?? "";
    const followed = this.followed.get(sessionID);
    if (!followed) return;
    const reply = { id: info?.id ?? part?.messageID ?? "", fromSubagent: this.isSubagent(sessionID) };
    if (info && info.time.created >= followed.since) this.journal.record(usageIn(info, reply));
    if (!part || (part.type === "tool" ? part.state : part).time.start < followed.since) return;
    const events =
      part.type === "tool" ? eventsOfCall(part, reply, followed.directory) : [wordsIn(part, reply)];
    for (const each of events) this.journal.record(each);
  }
}

function usageIn(
  { tokens, providerID, modelID, summary }: z.infer<typeof messageSchema>,
  reply: RecordedReply,
): AgentEvent {
  return {
    at: Date.now(),
    kind: "usage",
    reply,
    model: summary === true ? undefined : `${providerID}/${modelID}`,
    ...tokens,
  };
}

function wordsIn({ type, text, time }: z.infer<typeof wordsSchema>, reply: RecordedReply): AgentEvent {
  return { at: time.end, kind: type === "text" ? "text" : "thinking", reply, text };
}

function eventsOfCall(
  part: z.infer<typeof toolSchema>,
  reply: RecordedReply,
  directory: string,
): AgentEvent[] {
  const { tool, callID: callId, state } = part;
  const { start, end = Date.now() } = state.time;
  const call: AgentEvent = {
    at: start,
    kind: "call",
    reply,
    callId,
    action: TOOLS.actionOf({ tool, input: state.input, cwd: directory }),
  };
  if (state.status === "running") return [call];
  const outcome = outcomeOf(part);
  const output = state.error ?? state.output ?? "";
  const failedByExit = (outcome !== "ok" && typeof state.metadata?.exit === "number") || undefined;
  return [call, { at: end, kind: "result", callId, outcome, output, failedByExit }];
}

function outcomeOf({ tool, state }: z.infer<typeof toolSchema>): CallOutcome {
  if (tool === INVALID_TOOL || REJECTED.test(state.error ?? "")) return "syntax_error";
  // A command that fails has still "completed". One that is cut short has a null status.
  const exit = tool === "bash" ? state.metadata?.exit : undefined;
  return state.status === "error" || (exit !== undefined && exit !== 0) ? "tool_error" : "ok";
}
