import { oneLine } from "../../core/text.ts";

/** Whether a title only repeats its text, or the start of that, as a corrected memory's does. */
export function titleRepeats(title: string, text: string): boolean {
  const line = oneLine(text);
  return title.endsWith("…") ? line.startsWith(title.slice(0, -1)) : line === title;
}
