import { Wakeup } from "../../system/wakeup.ts";

const LOOK_AGAIN_MS = 60_000;

/** Runs asynchronous steps one at a time. A step can be aborted while it waits. */
export class Mutex {
  isLocked = false;
  private readonly freed = new Wakeup();

  /** Returns nothing if `signal` aborts before the step begins. */
  async run<T>(signal: AbortSignal, step: () => Promise<T>): Promise<T | undefined> {
    while (this.isLocked && !signal.aborted) await this.freed.next(LOOK_AGAIN_MS, signal);
    if (signal.aborted) return undefined;
    this.isLocked = true;
    try {
      return await step();
    } finally {
      this.isLocked = false;
      this.freed.notify();
    }
  }
}
