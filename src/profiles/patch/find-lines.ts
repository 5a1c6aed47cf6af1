/** From the strictest to the most lenient. Each is tried on the whole file before the next. */
const SPELLINGS: ((line: string) => string)[] = [
  (line) => line,
  trimEnd,
  trim,
  (line) =>
    trim(line)
      .replace(/[\u2010-\u2015\u2212]/g, "-")
      .replace(/[\u2018-\u201b]/g, "'")
      .replace(/[\u201c-\u201f]/g, '"')
      .replace(/[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g, " "),
];
/** Unlike JavaScript's own idea of white space, this leaves out the byte order mark. */
const NOT_SPACE = /\P{White_Space}/u;

/** Where `wanted` first stands in `file`, at `from` or later. */
export function findLines(file: string[], wanted: string[], from: number): number | undefined {
  for (const spell of SPELLINGS) {
    const lines = file.slice(from).map(spell);
    const pattern = wanted.map(spell);
    for (let start = 0; start + pattern.length <= lines.length; start++) {
      if (pattern.every((line, offset) => line === lines[start + offset])) return from + start;
    }
  }
  return undefined;
}

function trimEnd(line: string): string {
  let end = line.length;
  while (end > 0 && !NOT_SPACE.test(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}

function trim(line: string): string {
  return trimEnd(line.slice(Math.max(0, line.search(NOT_SPACE))));
}
