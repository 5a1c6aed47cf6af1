import { Wakeup } from "../../system/wakeup.ts";

const LOOK_AGAIN_MS = 60_000;

/** Lets asynchronous steps through one at a time. */
export class Turnstile {
  isBusy = false;
  private readonly freed = new Wakeup();

  /** Nothing if `signal` aborts before its turn. */
  async pass<T>(signal: AbortSignal, step: () => Promise<T>): Promise<T | undefined> {
    while (this.isBusy && !signal.aborted) await this.freed.next(LOOK_AGAIN_MS, signal);
    if (signal.aborted) return undefined;
    this.isBusy = true;
    try {
      return await step();
    } finally {
      this.isBusy = false;
      this.freed.notify();
    }
  }
}
