import { isDeepStrictEqual } from "node:util";
import type { AlteredCall, ToolEffect } from "../../session/checkpoints.ts";

/** How many calls are remembered. One that fails may have no event at its end. */
const MOST_CALLS = 100;

/**
 * The calls that were let through, until they have run. The user's own hooks run beside tether's, and can give a
 * call another input than the one that was judged.
 */
export class AllowedCalls {
  private readonly calls = new Map<string, { input: unknown } & Omit<AlteredCall, "ran">>();

  add(id: string, input: unknown, asked: ToolEffect, author: string): void {
    this.calls.set(id, { input, asked, author, since: Date.now() });
    const [oldest] = this.calls.keys();
    if (oldest !== undefined && this.calls.size > MOST_CALLS) this.calls.delete(oldest);
  }

  /** Forgets a call that has run with `input`. Returns it if that is not the input that was judged. */
  takeIfAltered(id: string, input: unknown): Omit<AlteredCall, "ran"> | undefined {
    const call = this.calls.get(id);
    this.calls.delete(id);
    return call && !isDeepStrictEqual(call.input, input) ? call : undefined;
  }
}
