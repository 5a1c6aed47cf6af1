import { oneLine } from "../../core/text.ts";

/** A corrected memory's title is its text, or the start of that, and is not worth reading twice. */
export function titleRepeats(title: string, text: string): boolean {
  const line = oneLine(text);
  return title.endsWith("…") ? line.startsWith(title.slice(0, -1)) : line === title;
}
