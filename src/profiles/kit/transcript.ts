// Reading what the model said from a transcript, which may be written after the hook of its call has come.
import { statSync } from "node:fs";
import { Wakeup } from "../../system/wakeup.ts";
import type { JsonlTail } from "./jsonl-tail.ts";

const REREAD_MS = 40;

/** The transcript that an agent's hooks last named. */
export class Transcript {
  private readonly open: (path: string) => JsonlTail;
  private tail: JsonlTail | undefined;

  constructor(open: (path: string) => JsonlTail) {
    this.open = open;
  }

  get path(): string | undefined {
    return this.tail?.path;
  }

  /** Follows this file, in place of any other. */
  follow(path: string): void {
    if (path === this.path) return;
    void this.close();
    this.tail = this.open(path).follow();
    void this.catchUp();
  }

  /** Resolves once every line that is there now has been read. */
  async catchUp(): Promise<void> {
    await this.tail?.catchUp();
  }

  async close(): Promise<void> {
    const { tail } = this;
    await tail?.catchUp();
    await tail?.close();
  }
}

/** The offset of a file's present end. What lies before it is history, as in a resumed conversation. */
export function endOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

export interface TextWait {
  /** Whether all that the model said before the call has been told. */
  isHeard(): boolean;
  /** The time limit, counted from the start of the wait. It may change meanwhile. */
  limitMs(): number;
  /** Reads a source that has to be polled. */
  reread?(): Promise<void>;
  /** Notified by a source that comes by itself. */
  arrived?: Wakeup;
}

/** Waits for the text before a call. Returns false if the time ran out first. */
export async function waitForText(wait: TextWait, signal: AbortSignal): Promise<boolean> {
  const { isHeard, limitMs, reread, arrived = new Wakeup() } = wait;
  const began = performance.now();
  for (;;) {
    if (reread) await reread();
    if (isHeard() || signal.aborted) return true;
    const timeLeft = began + limitMs() - performance.now();
    if (timeLeft <= 0) return false;
    await arrived.next(reread ? Math.min(timeLeft, REREAD_MS) : timeLeft, signal);
  }
}
