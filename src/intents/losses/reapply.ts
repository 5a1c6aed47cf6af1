// Makes a change again in a file that has moved on. git's merge would not do: it gives up where two changes are on
// neighbouring lines, as two agents' often are.
import { diffLines } from "../line-diff.ts";
import { withoutLineEnd } from "./blame.ts";
import { keyOf } from "./wording.ts";

export interface Reapplied {
  lines: string[];
  /** Some of the lines that the change replaces have been changed since. */
  hasClash: boolean;
}

/**
 * Applies the change from `from` to `to` to the lines as they are `now`. Where they clash, the newer lines stay, and
 * the change's own go beside them or are left out. A part of the change that has been made already is skipped.
 */
export function reapply(
  { from, to }: { from: string[]; to: string[] },
  now: string[],
  onClash: "keep both" | "leave out",
): Reapplied {
  const positions = positionsIn(now, from);
  const deleted = new Set<number>();
  const inserted = new Map<number, string[]>();
  const isCrLf = (lines: string[]): boolean => lines[0]?.endsWith("\r") ?? false;
  const withLineEnd = (line: string): string =>
    isCrLf(now) === isCrLf(from) || from.length === 0
      ? line
      : withoutLineEnd(line) + (isCrLf(now) ? "\r" : "");
  let hasClash = false;
  for (const { removed, added } of diffLines(from, to)) {
    const [start, end] = [removed.first - 1, removed.first - 1 + removed.lines.length];
    const found = positions.slice(start, end).filter((position) => position !== undefined);
    const gapStart = (positions.slice(0, start).findLast((position) => position !== undefined) ?? -1) + 1;
    const gapEnd = positions.slice(end).find((position) => position !== undefined) ?? now.length;
    const newer = now.slice(gapStart, gapEnd).filter((_line, offset) => !found.includes(gapStart + offset));
    const isThere = holdsRun(newer, added.lines);
    const clashes = found.length < removed.lines.length && !isThere && newer.length > 0;
    hasClash ||= clashes;
    if (clashes && onClash === "leave out") continue;
    for (const position of found) deleted.add(position);
    // Newer lines that stand in for the one above stay above.
    const place = found[0] ?? (start > 0 && positions[start - 1] === undefined ? gapEnd : gapStart);
    if (!isThere) inserted.set(place, [...(inserted.get(place) ?? []), ...added.lines.map(withLineEnd)]);
  }
  const lines = now.flatMap((line, index) => [
    ...(inserted.get(index) ?? []),
    ...(deleted.has(index) ? [] : [line]),
  ]);
  return { lines: [...lines, ...(inserted.get(now.length) ?? [])], hasClash };
}

/** For each of the `earlier` lines, its index in `now`, if it is still there in whatever layout. */
function positionsIn(now: string[], earlier: string[]): (number | undefined)[] {
  const positions: (number | undefined)[] = [];
  let position = 0;
  const keepUpTo = (end: number): void => {
    while (positions.length < end) positions.push(position++);
  };
  for (const { removed, added } of diffLines(earlier.map(keyOf), now.map(keyOf))) {
    keepUpTo(removed.first - 1);
    for (const _line of removed.lines) positions.push(undefined);
    position += added.lines.length;
  }
  keepUpTo(earlier.length);
  return positions;
}

function holdsRun(lines: string[], run: string[]): boolean {
  return run.length > 0 && `\n${lines.join("\n")}\n`.includes(`\n${run.join("\n")}\n`);
}
