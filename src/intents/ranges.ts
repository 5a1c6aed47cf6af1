// Line ranges of a file that two machines both have, and when git would find changes to them in conflict.

/** The most ranges to send for a file; a formatter may change thousands. Past it, the nearest are joined. */
export const MOST_RANGES = 200;

/** A range of lines, from 0 and without the end, so an insertion is empty. */
export type LineRange = [start: number, end: number];

export interface LineReplacement {
  range: LineRange;
  /** What takes the range's place, as the diff shows it. */
  added: string;
}

/** Reads git's unified diff of one file. Null if it is binary. */
export function parseReplacements(diff: string): LineReplacement[] | null {
  const lines = diff.split("\n").slice(0, -1);
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  if (firstHunk === -1) return diff === "" ? [] : null;
  const replacements: LineReplacement[] = [];
  let open: LineReplacement | undefined;
  let at = 0;
  for (const line of lines.slice(firstHunk)) {
    if (line.startsWith("+") || line.startsWith("-")) {
      if (!open) {
        open = { range: [at, at], added: "" };
        replacements.push(open);
      }
      if (line.startsWith("+")) open.added += `${line}\n`;
      else open.range[1] = ++at;
    } else if (!line.startsWith("\\")) {
      const [, first, count] = /^@@ -(\d+)(?:,(\d+))?/.exec(line) ?? [];
      // An empty hunk is numbered by the line before it.
      at = first === undefined ? at + 1 : Number(first) - (count === "0" ? 0 : 1);
      open = undefined;
    }
  }
  return replacements;
}

/** Those of `all` that are not among `earlier`. Both are against one base. */
export function newReplacements(all: LineReplacement[], earlier: LineReplacement[]): LineReplacement[] {
  const keyOf = ({ range, added }: LineReplacement): string => `${range} ${added}`;
  const known = new Set(earlier.map(keyOf));
  return all.filter((replacement) => !known.has(keyOf(replacement)));
}

/**
 * Whether two ranges overlap or adjoin. Git merges two changes only if an untouched line lies between them.
 */
export function touches(a: LineRange, b: LineRange): boolean {
  return a[0] <= b[1] && b[0] <= a[1];
}

export function sharesLines(a: LineRange, b: LineRange): boolean {
  return Math.max(a[0], b[0]) < Math.min(a[1], b[1]);
}

/** At most `most` ranges that cover these, which are in order. The narrowest gaps are closed first. */
export function coarsen(ranges: LineRange[], most: number = MOST_RANGES): LineRange[] {
  const gaps = ranges.map(([start], index) => ({
    index,
    width: start - (ranges[index - 1]?.[1] ?? -Infinity),
  }));
  const widest = gaps.sort((a, b) => b.width - a.width).slice(0, most);
  const starts = new Set(widest.map(({ index }) => index));
  const joined: LineRange[] = [];
  for (const [index, [start, end]] of ranges.entries()) {
    const last = joined.at(-1);
    if (last && !starts.has(index)) last[1] = end;
    else joined.push([start, end]);
  }
  return joined;
}

/** A range in words, to follow "has": "changed lines 10-14 of lib/a.js". */
export function describeRange([start, end]: LineRange, path: string): string {
  if (start === end) return `added lines ${start === 0 ? "at the top" : `after line ${start}`} of ${path}`;
  return `changed ${end === start + 1 ? `line ${end}` : `lines ${start + 1}-${end}`} of ${path}`;
}
