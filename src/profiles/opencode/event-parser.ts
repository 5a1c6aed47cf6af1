// Reads OpenCode's events, from its API or from the plugin, for what the model says and when it stops.
import * as z from "zod";
import type { Logger } from "../../system/logger.ts";

const messageSchema = z.object({
  id: z.string(),
  sessionID: z.string(),
  role: z.string(),
  time: z.object({ created: z.number() }),
  /** True for the summary that a compaction writes, which may quote an old plan. */
  summary: z.unknown().optional(),
  finish: z.string().optional(),
  error: z.unknown().optional(),
});
const partSchema = z.object({
  id: z.string(),
  messageID: z.string(),
  type: z.string(),
  text: z.string().default(""),
  synthetic: z.boolean().optional(),
  time: z.object({ end: z.number().optional() }).optional(),
  callID: z.string().optional(),
  state: z.object({ status: z.string() }).optional(),
});
const deltaSchema = z.object({
  messageID: z.string(),
  partID: z.string(),
  field: z.string(),
  delta: z.string(),
});
const statusSchema = z.object({ sessionID: z.string(), status: z.object({ type: z.string() }) });
const sessionSchema = z.object({ sessionID: z.string() });
const PROMPT_EVENT = /^(question|permission)\.(?:v2\.)?(asked|replied|rejected)$/;
const eventSchema = z.object({ type: z.string(), properties: z.looseObject({}).default({}) });

interface Text {
  soFar: string;
  /** How much of it has been reported. */
  reported: number;
  /** A `torn` text may have missed deltas, and is only trusted again when it ends. */
  state: "streaming" | "torn" | "ended";
}

interface Reply {
  number: number;
  sessionID: string;
  texts: Map<string, Text>;
  calls: Set<string>;
  /** Whether the model ended the reply, and called no tool. */
  isFinal: boolean;
}

export interface ParserParts {
  /** Each stretch of assistant text comes once, when it ends or a tool call follows it. */
  onText(sessionID: string, text: string): void;
  onStatus(sessionID: string, isBusy: boolean): void;
  /** A question or a permission prompt has been put to the user, or with null has been answered. */
  onUserPrompt?(sessionID: string, kind: "question" | "permission" | null): void;
  log: Pick<Logger, "warn">;
}

export class EventParser {
  private readonly parts: ParserParts;
  private readonly followedSince = new Map<string, number>();
  private readonly replies = new Map<string, Reply>();
  private readonly latestReplies = new Map<string, Reply>();

  constructor(parts: ParserParts) {
    this.parts = parts;
  }

  /** Follows a session from its first prompt. Earlier messages are history, as in the copy that a fork makes. */
  follow(sessionID: string, now: number): void {
    if (!this.followedSince.has(sessionID)) this.followedSince.set(sessionID, now);
  }

  take(event: unknown): void {
    try {
      const { type, properties } = eventSchema.parse(event);
      if (type === "message.updated") this.takeMessage(messageSchema.parse(properties.info));
      else if (type === "message.part.updated") this.takePart(partSchema.parse(properties.part));
      else if (type === "message.part.delta") this.takeDelta(deltaSchema.parse(properties));
      else if (type === "session.status") this.takeStatus(statusSchema.parse(properties));
      else if (PROMPT_EVENT.test(type)) this.takePrompt(type, sessionSchema.parse(properties).sessionID);
    } catch (error) {
      this.parts.log.warn({ err: error }, "an event of an unknown shape is skipped");
    }
  }

  /** Stored messages, as events. They lack the text that is still streaming. */
  takeStored(events: unknown[]): void {
    for (const event of events) this.take(event);
    this.noteGap();
  }

  /** Marks the texts that are streaming as torn, after events have been missed. */
  noteGap(): void {
    for (const { texts } of this.latestReplies.values()) {
      for (const text of texts.values()) if (text.state === "streaming") text.state = "torn";
    }
  }

  /** The number of a session's latest reply, or 0. */
  latestReply(sessionID: string): number {
    return this.latestReplies.get(sessionID)?.number ?? 0;
  }

  /** Whether all that the model said before this call has been reported. */
  hasReached(sessionID: string, callID: string): boolean {
    const reply = this.latestReplies.get(sessionID);
    if (!reply?.calls.has(callID)) return false;
    return [...reply.texts.values()].every(({ state }) => state !== "torn");
  }

  /** The text of the reply that ended a turn. Nothing if the turn was cut short. */
  lastWords(sessionID: string): string | undefined {
    const reply = this.latestReplies.get(sessionID);
    return reply?.isFinal ? [...reply.texts.values()].map(({ soFar }) => soFar).join("\n") : undefined;
  }

  private takeMessage({
    id,
    sessionID,
    role,
    time,
    summary,
    finish,
    error,
  }: z.infer<typeof messageSchema>): void {
    const since = this.followedSince.get(sessionID) ?? Number.POSITIVE_INFINITY;
    if (role !== "assistant" || summary === true || time.created < since) return;
    let reply = this.replies.get(id);
    if (!reply) {
      reply = {
        number: this.replies.size + 1,
        sessionID,
        texts: new Map(),
        calls: new Set(),
        isFinal: false,
      };
      this.replies.set(id, reply);
      this.latestReplies.set(sessionID, reply);
    }
    reply.isFinal = finish !== undefined && finish !== "tool-calls" && !error;
  }

  private takePart(part: z.infer<typeof partSchema>): void {
    const reply = this.replies.get(part.messageID);
    if (!reply) return;
    if (part.type === "tool" && part.callID && part.state?.status !== "pending") {
      if (reply.calls.has(part.callID)) return;
      reply.calls.add(part.callID);
      for (const text of reply.texts.values()) if (text.state === "streaming") this.report(reply, text);
    } else if (part.type === "text" && !part.synthetic) {
      const text = reply.texts.get(part.id) ?? { soFar: "", reported: 0, state: "streaming" };
      reply.texts.set(part.id, text);
      if (part.time?.end === undefined) return;
      text.soFar = part.text;
      text.state = "ended";
      this.report(reply, text);
    }
  }

  private takeDelta({ messageID, partID, field, delta }: z.infer<typeof deltaSchema>): void {
    const text = this.replies.get(messageID)?.texts.get(partID);
    if (text?.state === "streaming" && field === "text") text.soFar += delta;
  }

  private takeStatus({ sessionID, status }: z.infer<typeof statusSchema>): void {
    if (this.followedSince.has(sessionID)) this.parts.onStatus(sessionID, status.type !== "idle");
  }

  private takePrompt(type: string, sessionID: string): void {
    const kind = type.startsWith("question") ? "question" : "permission";
    if (this.followedSince.has(sessionID))
      this.parts.onUserPrompt?.(sessionID, type.endsWith("asked") ? kind : null);
  }

  private report({ sessionID }: Reply, text: Text): void {
    const fresh = text.soFar.slice(text.reported);
    text.reported += fresh.length;
    if (fresh) this.parts.onText(sessionID, fresh);
  }
}
