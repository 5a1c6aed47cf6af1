// Fits a session of any length into a few requests.

import { redact } from "../../core/redaction.ts";
import { cutMiddle } from "../../core/text.ts";
import { estimateTokens } from "../../core/tokens.ts";
import type { StoredEvent } from "../episodes/event.ts";
import { informativenessOf, textOf } from "./traces.ts";

const LONGEST_TRACE = 3000;
/** The tokens of a trace's label and type, and of the JSON around them. */
const WRAPPING_TOKENS = 24;

export interface RenderedTrace {
  event: StoredEvent;
  text: string;
  tokens: number;
}

/** At most `most` chunks of at most `tokens` each, in order. The least telling events are left out first. */
export function chunksOf(
  events: StoredEvent[],
  { tokens, most }: { tokens: number; most: number },
): RenderedTrace[][] {
  const largest = tokens / 5;
  // A chunk is closed only when a trace does not fit, so all but the last hold at least this much.
  let room = most * (tokens - largest);
  const kept: RenderedTrace[] = [];
  for (const event of events.toSorted(
    (a, b) => informativenessOf(b.body) - informativenessOf(a.body) || b.seq - a.seq,
  )) {
    const trace = renderTrace(event, largest);
    room -= trace.tokens;
    if (room < 0 && kept.length > 0) break;
    kept.push(trace);
  }

  const chunks: RenderedTrace[][] = [];
  let left = 0;
  for (const trace of kept.sort((a, b) => a.event.seq - b.event.seq)) {
    if (trace.tokens > left) {
      chunks.push([]);
      left = tokens;
    }
    chunks.at(-1)?.push(trace);
    left -= trace.tokens;
  }
  return chunks;
}

function renderTrace(event: StoredEvent, mostTokens: number): RenderedTrace {
  const whole = redact(textOf(event.body));
  for (let length = LONGEST_TRACE; ; length = Math.floor(length * 0.7)) {
    const text = cutMiddle(whole, length);
    const tokens = estimateTokens(JSON.stringify(text)) + WRAPPING_TOKENS;
    if (tokens <= mostTokens || length === 0) return { event, text, tokens };
  }
}
