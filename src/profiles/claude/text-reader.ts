// Gets what Claude Code says to the session. The transcript has all of it, but late: a message's
// text is not there yet when its own tool call asks to run. MessageDisplay is early, but skips subagents.
import { statSync } from "node:fs";
import { PLAN_PATIENCE_MS, type Session } from "../../session/session.ts";
import type { Logger } from "../../system/logger.ts";
import { Wakeup } from "../../system/wakeup.ts";
import { JsonlTail } from "../kit/jsonl-tail.ts";
import { type Chunk, DisplayedMessages } from "./displayed-messages.ts";
import type { ClaudeRecorder } from "./recorder.ts";
import { effectOfPlanCarrier } from "./tools.ts";
import { eventsIn, subagentTranscriptPath, type TranscriptEvent } from "./transcript.ts";

/**
 * How long a call waits for the first chunk of its own message, which it can overtake in the TUI. With `-p`
 * it cannot.
 */
const OVERTAKING_MS = 100;
const REREAD_MS = 40;

export interface TextReaderParts {
  session: Session;
  recorder: ClaudeRecorder;
  headless: boolean;
  log: Logger;
  onTranscriptPresent(): void;
  onTranscriptEvent(event: TranscriptEvent): void;
}

export class TextReader {
  private readonly parts: TextReaderParts;
  private readonly displayed = new DisplayedMessages();
  private readonly heard = new Wakeup();
  private readonly subagents = new Map<string, JsonlTail>();
  private readonly transcribedCalls = new Set<string>();
  private transcript: JsonlTail | undefined;
  private turnStartedAt = Date.now();
  private replyWasDisplayed = false;

  constructor(parts: TextReaderParts) {
    this.parts = parts;
  }

  /** Follows this transcript from its present end, in place of any other. */
  follow(path: string): void {
    if (path === this.transcript?.path) return;
    void this.close();
    const offset = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    this.transcript = this.tail(path, offset, undefined, this.parts.recorder.enterTranscript()).follow();
    void this.transcript.catchUp();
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
    this.parts.session.hear({ text, channel: "display" });
    this.heard.notify();
  }

  /** Resolves when the session has heard what the model said before this call, or at the time limit. */
  async catchUpWith(callId: string, agentId: string | undefined, signal: AbortSignal): Promise<void> {
    const began = performance.now();
    const transcript = agentId ? this.subagentTranscript(agentId) : this.transcript;
    const waitLimitMs = (): number =>
      agentId ? this.waitLimitForSubagent(agentId) : this.waitLimitForMainAgent();
    for (;;) {
      if (agentId || waitLimitMs() > 0) await transcript?.catchUp();
      const timeLeft = began + waitLimitMs() - performance.now();
      if (timeLeft <= 0 || signal.aborted || this.transcribedCalls.has(callId)) return;
      await this.heard.next(Math.min(timeLeft, REREAD_MS), signal);
    }
  }

  async close(): Promise<void> {
    const { transcript } = this;
    await transcript?.catchUp();
    await transcript?.close();
  }

  private waitLimitForMainAgent(): number {
    const { session, headless } = this.parts;
    if (this.displayed.isStreaming || !session.hasPlan) return PLAN_PATIENCE_MS;
    if (headless || this.replyWasDisplayed) return 0;
    return session.expectsPlan ? PLAN_PATIENCE_MS : OVERTAKING_MS;
  }

  private waitLimitForSubagent(agentId: string): number {
    return this.parts.session.of(agentId).expectsPlan ? PLAN_PATIENCE_MS : 0;
  }

  private subagentTranscript(agentId: string): JsonlTail | undefined {
    if (this.transcript && !this.subagents.has(agentId)) {
      this.subagents.set(
        agentId,
        this.tail(subagentTranscriptPath(this.transcript.path, agentId), 0, agentId),
      );
    }
    return this.subagents.get(agentId);
  }

  private tail(
    path: string,
    offset: number,
    author: string | undefined,
    keep?: (record: unknown) => void,
  ): JsonlTail {
    const { session, log, onTranscriptPresent, onTranscriptEvent } = this.parts;
    const onRecord = (record: unknown): void => {
      keep?.(record);
      for (const event of eventsIn(record).filter(({ at }) => at >= this.turnStartedAt)) {
        onTranscriptEvent(event);
        if (event.kind === "text") session.hear({ text: event.text, channel: "transcript", author });
        if (event.kind === "toolCall") {
          this.transcribedCalls.add(event.id);
          // A plan that follows its edit in one message has no hook until that edit has been answered.
          const effect = effectOfPlanCarrier({
            tool_name: event.tool,
            tool_input: event.input,
            cwd: process.cwd(),
          });
          if (effect) session.hearCall(effect, { channel: "transcript", author });
        }
        if (event.kind === "interrupted" && !author) session.endTurn();
        if (event.kind === "stopHooksEnded" && !author) void session.verifyAfterHooks();
      }
    };
    return new JsonlTail({ path, offset, onRecord, onPresent: onTranscriptPresent, log });
  }
}
