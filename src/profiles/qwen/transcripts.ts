// Reads the transcripts of a conversation and of its subagents, for plans and for the record.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { reportedNumber, reportedTime } from "../../core/reported-numbers.ts";
import type { AgentEvent } from "../../session/journal/events.ts";
import type { Dispatcher } from "../kit/dispatcher.ts";
import { JsonlTail } from "../kit/jsonl-tail.ts";
import type { AgentLaunch } from "../kit/profile.ts";
import { waitForText } from "../kit/transcript.ts";
import { TOOLS } from "./tools.ts";

/** How long a call waits for its own line, which is written as its hook starts. */
const TEXT_LIMIT_MS = 2000;
const MALFORMED = ["invalid_tool_params", "tool_not_registered"];

const count = reportedNumber.catch(0);
const responseSchema = z.object({ output: z.string().optional(), error: z.string().optional() }).catch({});
const partSchema = z.object({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  functionCall: z.object({ id: z.string(), name: z.string(), args: z.unknown().optional() }).optional(),
  functionResponse: z.object({ id: z.string(), response: responseSchema }).optional(),
});
const lineSchema = z.object({
  type: z.enum(["assistant", "tool_result"]),
  uuid: z.string(),
  timestamp: z.string().transform(reportedTime),
  cwd: z.string(),
  model: z.string().optional(),
  message: z.object({ parts: z.array(partSchema) }),
  usageMetadata: z.object({ promptTokenCount: count, totalTokenCount: count }).optional(),
  toolCallResult: z.object({ errorType: z.string().optional() }).optional(),
});
type Line = z.infer<typeof lineSchema>;

export interface TranscriptPlace {
  session_id: string;
  transcript_path?: string | null | undefined;
  agent_id?: string | undefined;
}

export class QwenTranscripts {
  private readonly launch: Pick<AgentLaunch, "journal" | "log">;
  private readonly dispatcher: Dispatcher;
  private readonly tails = new Map<string, JsonlTail>();
  private readonly callsSeen = new Set<string>();
  /** Lines from before this time are history, as in a resumed or forked conversation. */
  private since = Date.now();

  constructor(launch: Pick<AgentLaunch, "journal" | "log">, dispatcher: Dispatcher) {
    this.launch = launch;
    this.dispatcher = dispatcher;
  }

  /** Reads what this speaker has written so far. */
  async catchUp(place: TranscriptPlace): Promise<void> {
    await this.tailOf(place)?.catchUp();
  }

  /** Reads up to a call. With chat recording off there is no file, and nothing to wait for. */
  async readUpTo(callId: string, place: TranscriptPlace, signal: AbortSignal): Promise<void> {
    const tail = this.tailOf(place);
    if (!tail || !existsSync(tail.path)) return;
    const wait = { isHeard: () => this.callsSeen.has(callId), reread: () => tail.catchUp() };
    await waitForText({ ...wait, limitMs: () => TEXT_LIMIT_MS }, signal);
  }

  /** Reads every transcript to its end. All that is there by now is history to one that is opened later. */
  async flush(): Promise<void> {
    await Promise.all([...this.tails.values()].map((tail) => tail.catchUp()));
    this.callsSeen.clear();
    this.since = Date.now();
  }

  /** Whether this is a subagent that Qwen Code has marked as no longer running. */
  hasSubagentEnded(place: TranscriptPlace): boolean {
    const path = place.agent_id && pathOf(place)?.replace(/jsonl$/, "meta.json");
    return !!path && existsSync(path) && /"status":\s*"(?!running")/.test(readFileSync(path, "utf8"));
  }

  private tailOf(place: TranscriptPlace): JsonlTail | undefined {
    const path = pathOf(place);
    if (!path) return undefined;
    const { since } = this;
    const onRecord = (record: unknown): void => {
      const line = lineSchema.safeParse(record).data;
      if (line && line.timestamp >= since) this.read(line, place.agent_id ?? place.session_id);
    };
    const tail = this.tails.get(path) ?? new JsonlTail({ path, offset: 0, onRecord, log: this.launch.log });
    this.tails.set(path, tail);
    return tail;
  }

  private read(line: Line, speaker: string): void {
    const { dispatcher } = this;
    const channel = "transcript";
    for (const event of recordedEventsIn(line, !dispatcher.isMain(speaker)))
      this.launch.journal.record(event);
    for (const { text, thought, functionCall: call } of line.type === "assistant" ? line.message.parts : []) {
      if (text && !thought) dispatcher.tell({ kind: "text", speaker, text, channel });
      if (!call) continue;
      this.callsSeen.add(call.id);
      // A headless run turns down a command that needs permission before any hook, and it may hold the plan.
      const effect = TOOLS.effectOfPlanCarrier({ tool: call.name, input: call.args, cwd: line.cwd });
      if (effect) dispatcher.tell({ kind: "callSeen", speaker, effect, channel });
    }
  }
}

function pathOf({ session_id, transcript_path, agent_id }: TranscriptPlace): string | undefined {
  if (!transcript_path || !agent_id) return transcript_path || undefined;
  const name = `agent-${agent_id.replace(/[^\w-]/g, "_")}.jsonl`;
  return join(transcript_path, "../../subagents", session_id, name);
}

function recordedEventsIn(line: Line, fromSubagent: boolean): AgentEvent[] {
  const { timestamp: at, cwd, model, usageMetadata: usage } = line;
  const reply = { id: line.uuid, fromSubagent };
  const events = line.message.parts.flatMap((part): AgentEvent[] => {
    const { text, functionCall: call, functionResponse: result } = part;
    if (call) {
      const action = TOOLS.actionOf({ tool: call.name, input: call.args, cwd });
      return [{ at, kind: "call", reply, callId: call.id, action }];
    }
    if (result) return [resultOf(result.id, result.response, line)];
    return text && line.type === "assistant"
      ? [{ at, kind: part.thought ? "thinking" : "text", reply, text }]
      : [];
  });
  if (!usage) return events;
  const { promptTokenCount: inputTokens, totalTokenCount: total } = usage;
  const outputTokens = Math.max(0, total - inputTokens);
  return [...events, { at, kind: "usage", reply, model, inputTokens, outputTokens }];
}

function resultOf(
  callId: string,
  { output = "", error }: z.infer<typeof responseSchema>,
  line: Line,
): AgentEvent {
  const result = { at: line.timestamp, kind: "result", callId } as const;
  if (error === undefined) return { ...result, outcome: "ok", output };
  const outcome = MALFORMED.includes(line.toolCallResult?.errorType ?? "") ? "syntax_error" : "tool_error";
  return { ...result, outcome, output: error, failedByExit: /^Exit Code: [1-9]/m.test(error) || undefined };
}
