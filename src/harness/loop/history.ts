// A session's steps and messages. Each is stored as it happens, so that another process can go on from any point.

import { REDACTED } from "../../core/redaction.ts";
import { truncate } from "../../core/text.ts";
import type { ModelReply, ModelToolCall } from "../../model/model.ts";
import type { EventType, RecordedStep, SessionMessage } from "../../store/record.ts";
import type { TurnStore } from "../../store/turn-store.ts";
import type { UnredactedTexts } from "../unredacted-texts.ts";
import { readCall } from "./act.ts";

export const INTERRUPTED = "This was interrupted, and may have run in part. Check before you repeat it.";

/** What `RecordedStep.replay` holds for tether's own agent. */
export interface Replay {
  callId?: string;
  /** The call itself, kept only if it could not be read, and so cannot be made again from the step's command. */
  malformed?: ModelToolCall;
  echo?: unknown;
}

export interface HistoryParts {
  store: TurnStore;
  sessionId: string;
  /** Where `send` leaves messages: this session, or its pipeline. */
  inboxId: string;
  originals: UnredactedTexts;
  onMessage(text: string): void;
}

export class SessionHistory {
  /** The steps. Those of this process are as they happened; earlier ones are as they were stored, with no secrets. */
  readonly turns: RecordedStep[];
  readonly messages: SessionMessage[];
  private readonly parts: HistoryParts;
  private lastReply: ModelReply | undefined;

  constructor(parts: HistoryParts) {
    const { store, sessionId, originals } = parts;
    this.parts = parts;
    this.turns = store.of(sessionId).map(withoutSpoiltEcho);
    this.messages = originals.restore(
      store.messagesOf(sessionId).filter(({ afterStep }) => afterStep !== null),
    );
  }

  get lastStep(): number {
    return this.turns.at(-1)?.step ?? 0;
  }

  get stepsSinceUserSpoke(): number {
    return (
      this.lastStep -
      (this.messages.findLast(({ kind }) => kind !== "news" && kind !== "notes")?.afterStep ?? 0)
    );
  }

  get hasUnreadMessages(): boolean {
    return this.parts.store.undelivered(this.parts.inboxId).length > 0;
  }

  /** Takes in the messages that the user has sent. Returns whether there were any. */
  takeMessages(): boolean {
    const { store, inboxId, sessionId, originals, onMessage } = this.parts;
    const delivered = store.deliver(inboxId, { to: sessionId, afterStep: this.lastStep });
    this.messages.push(...originals.restore(delivered));
    for (const { text } of delivered) onMessage(text);
    return delivered.length > 0;
  }

  add(kind: "news" | "notes", text: string): void {
    this.parts.store.tell(this.parts.sessionId, kind, text, this.lastStep);
    this.messages.push({ kind, text, afterStep: this.lastStep, at: Date.now() });
  }

  /** Stores the start of a step. Until `end` says otherwise, it is on record as interrupted. */
  begin(reply: ModelReply, call: ModelToolCall | undefined): RecordedStep {
    const isFirst = reply !== this.lastReply;
    this.lastReply = reply;
    const written = call && readCall(call);
    const replay: Replay = {
      callId: call?.id,
      malformed: written ? undefined : call,
      echo: isFirst ? reply.echo : undefined,
    };
    const turn: RecordedStep = {
      step: this.lastStep + 1,
      reply: (this.turns.at(-1)?.reply ?? 0) + (isFirst ? 1 : 0),
      eventType: "tool_error",
      toolCmd: written?.cmd ?? (call ? truncate(`${call.name} ${call.arguments}`, 200) : null),
      toolStdin: written?.stdin ?? null,
      output: INTERRUPTED,
      text: isFirst ? reply.text : "",
      thinking: isFirst ? reply.thinking : "",
      inputTokens: isFirst ? reply.inputTokens : 0,
      outputTokens: isFirst ? reply.outputTokens : 0,
      replay,
      at: Date.now(),
      durationMs: 0,
    };
    this.parts.store.begin(this.parts.sessionId, turn);
    return turn;
  }

  end(begun: RecordedStep, eventType: EventType, output: string): RecordedStep {
    const turn = { ...begun, eventType, output, durationMs: Date.now() - begun.at };
    this.parts.store.add(this.parts.sessionId, turn);
    this.turns.push(turn);
    return turn;
  }
}

export function replayOf(turn: RecordedStep): Replay {
  return (turn.replay ?? {}) as Replay;
}

/** The step without its echo, if a secret has been taken out of that: the API would reject the signed reasoning. */
function withoutSpoiltEcho(turn: RecordedStep): RecordedStep {
  const { echo, ...replay } = replayOf(turn);
  return JSON.stringify(echo ?? null).includes(REDACTED) ? { ...turn, replay } : turn;
}
