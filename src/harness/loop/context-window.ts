// Keeps the conversation within the model's context.
import type { ChatMessage } from "../../model/model.ts";
import { conversationOf, exchangeOf, type Folding, type HistoryEntries, repliesIn } from "./conversation.ts";

/**
 * The shares of the context at which folding starts and stops. It spoils the provider's cache of the prompt,
 * so it is done seldom, and goes far.
 */
const FOLD_ABOVE = 0.75;
const FOLD_DOWN_TO = 0.45;
/** The first estimate, a little above what code takes. The API's own counts can only raise it. */
const TOKENS_PER_BYTE = 0.3;

export class ContextWindow {
  private tokens: number;
  private readonly pins: () => string;
  private folding: Folding = { foldedThrough: 0, droppedThrough: 0, pins: "" };
  private tokensPerByte = TOKENS_PER_BYTE;
  private sentBytes = 0;

  constructor(tokens: number, pins: () => string) {
    this.tokens = tokens;
    this.pins = pins;
  }

  fit(system: string, history: HistoryEntries): ChatMessage[] {
    if (this.bytesOf(system, history) > this.bytesIn(FOLD_ABOVE)) this.makeRoom(system, history);
    this.sentBytes = this.bytesOf(system, history);
    return conversationOf(history, this.folding);
  }

  /** Corrects the estimate by what the API counted in the last conversation. */
  calibrate(inputTokens: number): void {
    // In a short prompt, what the API adds of its own would look like very dense text.
    if (inputTokens > this.tokens * FOLD_DOWN_TO)
      this.tokensPerByte = Math.max(TOKENS_PER_BYTE, inputTokens / this.sentBytes);
  }

  /** Makes room after the model found the last conversation too long. Returns whether the next will be shorter. */
  shrink(system: string, history: HistoryEntries): boolean {
    this.tokens = Math.min(this.tokens, this.sentBytes * this.tokensPerByte);
    const before = this.folding;
    this.makeRoom(system, history);
    return (
      this.folding.foldedThrough > before.foldedThrough || this.folding.droppedThrough > before.droppedThrough
    );
  }

  /** Folds and then drops replies, oldest first. It never touches the last, whose results the model has not read. */
  private makeRoom(system: string, history: HistoryEntries): void {
    let bytes = this.bytesOf(system, history);
    const earlier = repliesIn(history.turns).slice(0, -1);
    for (const way of ["foldedThrough", "droppedThrough"] as const) {
      for (const steps of earlier.filter(([{ reply }]) => reply > this.folding[way])) {
        if (bytes <= this.bytesIn(FOLD_DOWN_TO)) break;
        const before = sizeOf(exchangeOf(steps, this.folding));
        this.folding = { ...this.folding, [way]: steps[0].reply };
        bytes -= before - sizeOf(exchangeOf(steps, this.folding));
      }
      if (bytes <= this.bytesIn(FOLD_ABOVE)) break;
    }
    if (this.folding.foldedThrough > 0) this.folding = { ...this.folding, pins: this.pins() };
  }

  private bytesIn(share: number): number {
    return (this.tokens * share) / this.tokensPerByte;
  }

  private bytesOf(system: string, history: HistoryEntries): number {
    return Buffer.byteLength(system) + sizeOf(conversationOf(history, this.folding));
  }
}

function sizeOf(messages: ChatMessage[]): number {
  return Buffer.byteLength(JSON.stringify(messages));
}
