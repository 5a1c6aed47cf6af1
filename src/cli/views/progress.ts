// A line on a terminal that says what is going on, and is gone afterwards.
import { isatty } from "node:tty";
import { printable, truncate } from "../../core/text.ts";
import { writeFully } from "../../system/stdio.ts";

const CLEAR_LINE = "\r\x1b[K";
/** A line that wraps cannot be taken back. */
const LONGEST = 72;

let isShown = false;

/** The work must print nothing. */
export async function withProgress<T>(doing: string, work: () => T | Promise<T>): Promise<T> {
  showProgress(doing);
  try {
    return await work();
  } finally {
    clearProgress();
  }
}

/** False where a line cannot be redrawn, and so nothing was shown. */
export function showProgress(doing: string): boolean {
  isShown = isatty(2) && process.env.TERM !== "dumb";
  if (isShown) writeFully(2, CLEAR_LINE + truncate(`tether: ${printable(doing)}…`, LONGEST));
  return isShown;
}

export function clearProgress(): void {
  if (isShown) writeFully(2, CLEAR_LINE);
  isShown = false;
}
