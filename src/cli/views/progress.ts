// A line on a terminal that says what is going on, and is gone afterwards.
import { isatty } from "node:tty";
import { printable, truncate } from "../../core/text.ts";
import { writeFully } from "../../system/stdio.ts";

const CLEAR_LINE = "\r\x1b[K";
/** The longest progress line. One that wraps cannot be cleared. */
const LONGEST = 72;

let isShown = false;

/** Shows a progress line while the work runs, which must print nothing itself. */
export async function withProgress<T>(doing: string, work: () => T | Promise<T>): Promise<T> {
  showProgress(doing);
  try {
    return await work();
  } finally {
    clearProgress();
  }
}

/** Shows the line. Returns false, with nothing shown, where a line cannot be redrawn. */
export function showProgress(doing: string): boolean {
  isShown = isatty(2) && process.env.TERM !== "dumb";
  if (isShown) writeFully(2, CLEAR_LINE + truncate(`tether: ${printable(doing)}…`, LONGEST));
  return isShown;
}

export function clearProgress(): void {
  if (isShown) writeFully(2, CLEAR_LINE);
  isShown = false;
}
