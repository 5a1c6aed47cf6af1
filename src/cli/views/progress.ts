// A line on a terminal that says what a long wait is for, and is gone afterwards.
import { isatty } from "node:tty";
import { printable, truncate } from "../../core/text.ts";
import { writeFully } from "../../system/stdio.ts";

const CLEAR_LINE = "\r\x1b[K";
/** The longest progress line. One that wraps cannot be cleared. */
const LONGEST = 72;
/** The shortest wait that gets a line. In a shorter one it would only flicker. */
const NOTICEABLE_MS = 500;
/** About how much of a database or an export is worked through in that time. */
const NOTICEABLE_BYTES = 5 * 1024 * 1024;

let isShown = false;
let upcoming: NodeJS.Timeout | undefined;
let latest = "";

/**
 * Shows a progress line if the work lasts, and it must print nothing itself. No timer fires during work that blocks, so
 * that gives its size in `bytes`.
 */
export async function withProgress<T>(doing: string, work: () => T | Promise<T>, bytes = 0): Promise<T> {
  if (bytes >= NOTICEABLE_BYTES) showProgressNow(doing);
  else showProgress(doing);
  try {
    return await work();
  } finally {
    clearProgress();
  }
}

/** Says what is going on, once the wait that began with the first call is long enough to notice. */
export function showProgress(doing: string): void {
  latest = doing;
  if (isShown) showProgressNow(doing);
  else upcoming ??= setTimeout(() => showProgressNow(latest), NOTICEABLE_MS).unref();
}

/** Shows the line of a wait that is long already. Returns false, with nothing shown, where it cannot be redrawn. */
export function showProgressNow(doing: string): boolean {
  isShown = isatty(2) && process.env.TERM !== "dumb";
  if (isShown) writeFully(2, CLEAR_LINE + truncate(`tether: ${printable(doing)}…`, LONGEST));
  return isShown;
}

export function clearProgress(): void {
  clearTimeout(upcoming);
  upcoming = undefined;
  if (isShown) writeFully(2, CLEAR_LINE);
  isShown = false;
}
