// Line diffs, and marks: short hashes by which a line is known again without its text.
import { createHash } from "node:crypto";
import { diffArrays } from "diff";

/**
 * The most changed lines to search for, as that takes quadratic time. Past it, all between the first and last
 * difference counts as changed.
 */
const MAX_CHANGED_LINES = 2000;
/** The most lines of one file that are known by their marks. */
export const MOST_MARKS = 5000;

/** A run of lines, from line `first` (1-based). It may be empty. */
export interface LineRun {
  first: number;
  lines: string[];
}

export interface LineHunk {
  removed: LineRun;
  added: LineRun;
}

export function splitLines(text: string): string[] {
  return text === "" ? [] : text.replace(/^\ufeff/, "").split(/\r?\n/);
}

export function diffLines(before: string[], after: string[]): LineHunk[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const old = before.slice(head, before.length - tail);
  const fresh = after.slice(head, after.length - tail);

  const parts = diffArrays(old, fresh, { maxEditLength: MAX_CHANGED_LINES }) ?? [
    { value: old, removed: true, added: false },
    { value: fresh, removed: false, added: true },
  ];
  const hunks: LineHunk[] = [];
  let [oldLine, newLine] = [head + 1, head + 1];
  let open: LineHunk | undefined;
  for (const { value, added, removed } of parts) {
    if (added || removed) {
      if (!open) {
        open = { removed: { first: oldLine, lines: [] }, added: { first: newLine, lines: [] } };
        hunks.push(open);
      }
      open[added ? "added" : "removed"].lines = value;
    } else open = undefined;
    if (!added) oldLine += value.length;
    if (!removed) newLine += value.length;
  }
  return hunks;
}

/** Whether a line has a letter or digit. A blank line or a lone bracket could be anybody's. */
export function hasWords(line: string): boolean {
  return /[\p{L}\p{N}]/u.test(line);
}

/** A mark recognises a line again without keeping its text. */
export function markOf(line: string): string {
  return createHash("sha1").update(line).digest("base64url").slice(0, 8);
}

/** The marks of a text's lines, as an edit's footprint makes them. */
export function marksIn(text: string): Set<string> {
  return new Set(
    splitLines(text)
      .filter(hasWords)
      .map((line) => markOf(line.trim())),
  );
}

/** At most `MOST_MARKS` of the marks. They are hashes, so the lowest are a fair sample of a large change. */
export function sampleMarks(marks: Iterable<string>): string[] {
  return [...new Set(marks)].sort().slice(0, MOST_MARKS);
}
