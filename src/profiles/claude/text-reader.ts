// Gets what Claude Code says to the session. The transcript has all of it, but late: a message's
// text is not there yet when its own tool call asks to run. MessageDisplay is early, but skips subagents.
import { MAIN_AGENT } from "../../session/checkpoints.ts";
import { PLAN_PATIENCE_MS, type Session } from "../../session/session.ts";
import type { Logger } from "../../system/logger.ts";
import { Wakeup } from "../../system/wakeup.ts";
import type { Dispatcher } from "../kit/dispatcher.ts";
import { JsonlTail } from "../kit/jsonl-tail.ts";
import { endOf, Transcript, waitForText } from "../kit/transcript.ts";
import { type Chunk, DisplayedMessages } from "./displayed-messages.ts";
import type { ClaudeRecorder } from "./recorder.ts";
import { TOOLS } from "./tools.ts";
import { eventsIn, subagentTranscriptPath, type TranscriptEvent } from "./transcript.ts";

/**
 * How long a call waits for the first chunk of its own message, which it can overtake in the TUI. With `-p`
 * it cannot.
 */
const OVERTAKING_MS = 100;

export interface TextReaderParts {
  session: Session;
  dispatcher: Dispatcher;
  recorder: ClaudeRecorder;
  hasTui: boolean;
  log: Logger;
  onTranscriptPresent(): void;
  onTranscriptEvent(event: TranscriptEvent): void;
}

export class TextReader {
  /** The main agent's transcript, from where it ended when a hook first named it. */
  readonly transcript = new Transcript((path) =>
    this.tail(path, endOf(path), MAIN_AGENT, this.parts.recorder.enterTranscript()),
  );

  private readonly parts: TextReaderParts;
  private readonly displayed = new DisplayedMessages();
  private readonly heard = new Wakeup();
  private readonly subagents = new Map<string, JsonlTail>();
  private readonly transcribedCalls = new Set<string>();
  private turnStartedAt = Date.now();
  private replyWasDisplayed = false;

  constructor(parts: TextReaderParts) {
    this.parts = parts;
  }

  /** Starts a turn. Earlier lines are history, as in the copy of a conversation that a fork makes. */
  beginTurn(): void {
    this.turnStartedAt = Date.now();
    this.transcribedCalls.clear();
    this.subagents.clear();
    this.beginReply();
  }

  beginReply(): void {
    this.replyWasDisplayed = false;
    this.displayed.dropUnfinished();
  }

  display(chunk: Chunk): void {
    const text = this.displayed.add(chunk);
    if (text === undefined) return;
    this.replyWasDisplayed = true;
    this.parts.dispatcher.tell({ kind: "text", speaker: MAIN_AGENT, text, channel: "display" });
    this.heard.notify();
  }

  /** Resolves when the session has heard what the model said before this call, or at the time limit. */
  async catchUpWith(callId: string, agentId: string | undefined, signal: AbortSignal): Promise<void> {
    const transcript = agentId ? this.subagentTranscript(agentId) : this.transcript;
    const limitMs = (): number =>
      agentId ? this.waitLimitForSubagent(agentId) : this.waitLimitForMainAgent();
    const reread = async (): Promise<void> => {
      if (agentId || limitMs() > 0) await transcript?.catchUp();
    };
    const isHeard = (): boolean => this.transcribedCalls.has(callId);
    await waitForText({ isHeard, limitMs, reread, arrived: this.heard }, signal);
  }

  private waitLimitForMainAgent(): number {
    const { session, hasTui } = this.parts;
    if (this.displayed.isStreaming || !session.hasPlan) return PLAN_PATIENCE_MS;
    if (!hasTui || this.replyWasDisplayed) return 0;
    return session.expectsPlan ? PLAN_PATIENCE_MS : OVERTAKING_MS;
  }

  private waitLimitForSubagent(agentId: string): number {
    return this.parts.session.of(agentId).expectsPlan ? PLAN_PATIENCE_MS : 0;
  }

  private subagentTranscript(agentId: string): JsonlTail | undefined {
    if (this.transcript.path && !this.subagents.has(agentId)) {
      this.subagents.set(
        agentId,
        this.tail(subagentTranscriptPath(this.transcript.path, agentId), 0, agentId),
      );
    }
    return this.subagents.get(agentId);
  }

  private tail(path: string, offset: number, speaker: string, keep?: (record: unknown) => void): JsonlTail {
    const onRecord = (record: unknown): void => {
      keep?.(record);
      for (const event of eventsIn(record)) if (event.at >= this.turnStartedAt) this.read(event, speaker);
    };
    const { log, onTranscriptPresent: onPresent } = this.parts;
    return new JsonlTail({ path, offset, onRecord, onPresent, log });
  }

  private read(event: TranscriptEvent, speaker: string): void {
    const { dispatcher, onTranscriptEvent } = this.parts;
    const source = { speaker, channel: "transcript" };
    onTranscriptEvent(event);
    if (event.kind === "text") dispatcher.tell({ ...event, ...source });
    if (event.kind === "toolCall") {
      this.transcribedCalls.add(event.id);
      // A plan that follows its edit in one message has no hook until that edit has been answered.
      const effect = TOOLS.effectOfPlanCarrier({ ...event, cwd: process.cwd() });
      if (effect) dispatcher.tell({ kind: "callSeen", effect, ...source });
    }
    if (speaker === MAIN_AGENT && (event.kind === "interrupted" || event.kind === "stopHooksEnded"))
      dispatcher.tell(event);
  }
}
