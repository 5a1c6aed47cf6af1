import { redact } from "./redaction.ts";
import { withoutNotes } from "./remembered-text.ts";
import { cutMiddle, gapOf, lengthBeforeCuts } from "./text.ts";

/** A length beyond that of any secret, a private key included. */
const MARGIN = 8000;

/**
 * Both ends of a text, with no project notes, no secret and no half of one. Of a huge text only the ends
 * are searched for secrets. `cut` may keep other parts than the ends.
 */
export function excerpt(
  whole: string,
  length: number,
  cut: (text: string, length: number) => string = cutMiddle,
): string {
  const text = withoutNotes(whole);
  const reach = length + 2 * MARGIN;
  if (text.length <= 2 * reach) return cut(redact(text), length);
  // A secret that an edge has halved is not recognised, so the margin beside each edge goes unread.
  const head = redact(text.slice(0, reach)).slice(0, -MARGIN);
  const tail = redact(text.slice(-reach)).slice(MARGIN);
  const middle = lengthBeforeCuts(text.slice(head.length, text.length - tail.length));
  return cut(head + gapOf(middle) + tail, length);
}
