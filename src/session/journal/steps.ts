// Makes steps of an agent's events: one for each call, and one for a reply that has none.
import type { RecordedStep } from "../../store/record.ts";
import type { ToolCommand } from "./command-line.ts";
import type { EventOf, RecordedReply } from "./events.ts";

/** How many steps can still be changed by a late event. Older ones are final, unless their call still runs. */
export const MOST_OPEN_STEPS = 300;
export const RUNNING = "[no result yet]";
const NO_RESULT = "[the session ended with no result for this call]";

interface Step {
  turn: RecordedStep;
  /** The reply, if this is its first step, which has its words, reasoning and tokens. */
  leads?: RecordedReply;
  callId?: string;
}

export class Steps {
  count = 0;

  private replyCount = 0;
  /** The steps that are not final, the least recently changed first. */
  private readonly open = new Set<Step>();
  /** The open steps whose calls have no result yet. */
  private readonly running = new Set<Step>();
  private readonly byReply = new Map<string, Step>();
  private readonly byCall = new Map<string, Step>();
  private readonly changed = new Set<RecordedStep>();
  /** The main agent's latest reply, while it has made no call and nothing has come after it. */
  private lastWords: Step | undefined;

  /** The step that `finish` would give. */
  get finishing(): number {
    return this.lastWords?.turn.step ?? this.count + 1;
  }

  say({ kind, reply, text, at }: EventOf<"text" | "thinking">): void {
    if (text.trim() === "") return;
    const step = this.firstOf(reply, at);
    const soFar = step.turn[kind];
    if (`\n${soFar}\n`.includes(`\n${text}\n`)) return;
    this.change(step, { [kind]: soFar ? `${soFar}\n${text}` : text });
  }

  use({ reply, inputTokens, outputTokens, at }: EventOf<"usage">): void {
    if (inputTokens + outputTokens === 0) return;
    const step = this.firstOf(reply, at);
    this.change(step, {
      inputTokens: Math.max(inputTokens, step.turn.inputTokens),
      outputTokens: Math.max(outputTokens, step.turn.outputTokens),
    });
  }

  call({ reply, callId, at }: Omit<EventOf<"call">, "action">, line: ToolCommand): void {
    if (this.byCall.has(callId)) return;
    const first = this.firstOf(reply, at);
    const step = first.turn.toolCmd === null ? first : this.add(first.turn.reply, at);
    step.callId = callId;
    this.running.add(step);
    this.byCall.set(callId, step);
    if (step === this.lastWords) this.lastWords = undefined;
    // Keeps the reply open for its next call.
    this.change(first, {});
    this.change(step, { ...line, output: RUNNING, at });
  }

  /** Returns the call's step, if it is known. */
  answer({ callId, outcome, output, at }: EventOf<"result">): RecordedStep | undefined {
    const step = this.byCall.get(callId);
    if (!step) return undefined;
    this.running.delete(step);
    this.change(step, { eventType: outcome, output, durationMs: Math.max(0, at - step.turn.at) });
    return step.turn;
  }

  /** The agent asked to finish. As in tether's own agent, that is its last reply's step, named `done`. */
  finish(eventType: "gate_fail" | "completed", output: string, at: number): void {
    const step = this.lastWords ?? this.add(++this.replyCount, at);
    const isRepeat = eventType === "completed" && step.turn.text !== "";
    this.change(step, { eventType, toolCmd: "done", output: isRepeat ? "" : output });
    this.lastWords = undefined;
  }

  /** Notes a new prompt. No earlier reply can be the one that ends its turn. */
  beginTurn(): void {
    this.lastWords = undefined;
  }

  abandonCalls(): void {
    for (const step of this.running) this.change(step, { eventType: "tool_error", output: NO_RESULT });
  }

  /** Copies of the steps that have changed since the last call. */
  takeChanged(): RecordedStep[] {
    const turns = [...this.changed].map((turn) => ({ ...turn }));
    this.changed.clear();
    return turns;
  }

  private firstOf(reply: RecordedReply, at: number): Step {
    const known = this.byReply.get(reply.id);
    if (known) return known;
    const step = this.add(++this.replyCount, at);
    step.leads = reply;
    this.byReply.set(reply.id, step);
    if (!reply.fromSubagent) this.lastWords = step;
    return step;
  }

  private add(reply: number, at: number): Step {
    this.lastWords = undefined;
    this.closeOldest();
    const blank = { toolCmd: null, toolStdin: null, output: "", text: "", thinking: "", replay: null };
    const counts = { inputTokens: 0, outputTokens: 0, durationMs: 0 };
    return { turn: { ...blank, ...counts, step: ++this.count, reply, eventType: "ok", at } };
  }

  private change(step: Step, changes: Partial<RecordedStep>): void {
    this.changed.add(Object.assign(step.turn, changes));
    this.open.delete(step);
    this.open.add(step);
  }

  private closeOldest(): void {
    if (this.open.size < MOST_OPEN_STEPS) return;
    const busyReplies = new Set([...this.running].map(({ turn }) => turn.reply));
    for (const oldest of this.open) {
      if (busyReplies.has(oldest.turn.reply)) continue;
      this.open.delete(oldest);
      if (oldest.leads) this.byReply.delete(oldest.leads.id);
      if (oldest.callId) this.byCall.delete(oldest.callId);
      return;
    }
  }
}
