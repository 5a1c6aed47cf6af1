/**
 * How long an event waits for earlier ones. A transcript is written late, and may be read only at the next
 * poll.
 */
export const LAG_MS = 1500;
const CHECK_MS = 250;

/** Does things in the order in which they happened, which is not the order in which they are heard of. */
export class TimeOrder {
  private readonly afterBatch: () => void;
  private readonly waiting: { at: number; act(): void }[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(afterBatch: () => void) {
    this.afterBatch = afterBatch;
  }

  add(at: number, act: () => void): void {
    const entry = { at: Math.min(at || Date.now(), Date.now()), act };
    this.waiting.splice(this.waiting.findLastIndex((other) => other.at <= entry.at) + 1, 0, entry);
    this.timer ??= setInterval(() => this.releaseUpTo(Date.now() - LAG_MS), CHECK_MS).unref();
  }

  releaseAll(): void {
    this.releaseUpTo(Number.POSITIVE_INFINITY);
  }

  private releaseUpTo(time: number): void {
    const due = this.waiting.splice(0, this.waiting.findLastIndex(({ at }) => at <= time) + 1);
    for (const { act } of due) act();
    this.afterBatch();
    if (this.waiting.length > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }
}
