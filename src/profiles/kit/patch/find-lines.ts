// Finds a hunk's lines in a file, allowing for differences in white space and punctuation.
/**
 * Ways to normalise a line, from the strictest to the most lenient. Each is tried on the whole file before
 * the next.
 */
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
/** A character that is not white space. Unlike `\S`, it matches the byte order mark. */
const NOT_SPACE = /\P{White_Space}/u;

/** Where `wanted` first stands in a file, at line `from` or later. */
export type FindLines = (wanted: string[], from: number) => number | undefined;

/**
 * A search in one file. The file is normalised once in each way that is needed, however many hunks are looked
 * for.
 */
export function lineFinder(file: string[]): FindLines {
  const finders: FindLines[] = [];
  return (wanted, from) => {
    for (const [index, spell] of SPELLINGS.entries()) {
      finders[index] ??= exactFinder(file.map(spell));
      const start = finders[index](wanted.map(spell), from);
      if (start !== undefined) return start;
    }
    return undefined;
  };
}

function exactFinder(file: string[]): FindLines {
  const text = framed(file);
  const offsets = [0];
  for (const line of file) offsets.push((offsets.at(-1) ?? 0) + line.length + 1);
  return (wanted, from) => {
    const found = text.indexOf(framed(wanted), offsets[from] ?? text.length);
    return found === -1 ? undefined : offsets.indexOf(found, from);
  };
}

/** With a newline on both sides of each line, only whole lines match. */
function framed(lines: string[]): string {
  return ["", ...lines, ""].join("\n");
}

function trimEnd(line: string): string {
  let end = line.length;
  while (end > 0 && !NOT_SPACE.test(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}

function trim(line: string): string {
  return trimEnd(line.slice(Math.max(0, line.search(NOT_SPACE))));
}
