import { setTimeout } from "node:timers/promises";
import { describe, explain } from "./advice.ts";
import { Failure, type FailureKind } from "./failure.ts";
import type { CallOptions } from "./model.ts";
import type { ModelTarget } from "./target.ts";

export interface RetryTiming {
  sleep(delayMs: number, signal?: AbortSignal): Promise<void>;
  /** How long a server may send nothing. */
  silenceMs: number;
}

const RETRIES: Partial<Record<FailureKind, number>> = { busy: 7, dropped: 7, unreachable: 2, silent: 1 };
const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 60_000;
const LONGEST_RETRY_AFTER_MS = 300_000;

export async function withRetries<T>(
  target: ModelTarget,
  { signal, onRetry, sleep = pause }: CallOptions & Partial<RetryTiming>,
  attempt: () => Promise<T>,
): Promise<T> {
  const earlier: FailureKind[] = [];
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof Failure)) throw error;
      const retries = earlier.filter((kind) => kind === error.kind).length;
      if (retries >= (RETRIES[error.kind] ?? 0) || (error.retryAfterMs ?? 0) > LONGEST_RETRY_AFTER_MS)
        throw explain(error, target, earlier.length + 1);
      earlier.push(error.kind);
      const delayMs = delayAfter(error, retries);
      onRetry?.(describe(error, target), delayMs);
      await sleep(delayMs, signal);
    }
  }
}

/**
 * The delay before a retry. It has jitter, so that sessions that were turned away together do not come back
 * together.
 */
function delayAfter({ retryAfterMs }: Failure, retries: number): number {
  if (retryAfterMs !== undefined) return Math.ceil(retryAfterMs * (1 + Math.random() / 4));
  return Math.ceil(Math.min(FIRST_DELAY_MS * 2 ** retries, LONGEST_DELAY_MS) * (1 - Math.random() / 2));
}

function pause(delayMs: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(delayMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
