// Small functions on text and lists.
// Control characters, which drive a terminal, and direction overrides, which reorder what it shows.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu;
// Characters that hide text from the user and not from a model. The two joiners belong to some scripts' spelling.
const INVISIBLE = /(?![\u200c\u200d])[\p{Cf}\p{Cs}]/gu;
const GAP = /\[… (\d{1,15}) characters cut …\]/g;

/** One line that is safe to show in anyone's terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, " ");
}

export function withoutInvisibles(text: string): string {
  return text.replace(INVISIBLE, "");
}

/** The text on one line: each run of white space becomes one space, and none is left at either end. */
export function oneLine(text: string, length?: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return length === undefined ? line : truncate(line, length);
}

export function truncate(text: string, length: number): string {
  const characters = [...text];
  return characters.length <= length ? text : `${characters.slice(0, length - 1).join("")}…`;
}

/** A list such as "a, b, c and 4 more". */
export function listSome(items: readonly string[], most: number): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** The word as a user would type it, in quotes only if it needs them. */
export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+:,./-]+$/u.test(word) ? word : shellQuote(word);
}

/** Splits a table of names written as text, which is easier to scan than one name a line. */
export function names(table: string): string[] {
  return table.trim().split(/\s+/);
}

export function nameSet(table: string): Set<string> {
  return new Set(names(table));
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function without<T>(items: readonly T[], unwanted: Iterable<T>): T[] {
  const set = new Set(unwanted);
  return items.filter((item) => !set.has(item));
}

export function countShared<T>(items: Iterable<T>, others: ReadonlySet<T>): number {
  let count = 0;
  for (const item of items) if (others.has(item)) count++;
  return count;
}

/** Words and identifiers, in any script. */
export function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
}

/** Keeps both ends of a long text, whole lines where it can, and says how much is missing, earlier cuts included. */
export function cutMiddle(text: string, length: number, headShare = 0.5): string {
  if (text.length <= length) return text;
  const headLength = Math.floor(length * headShare);
  const head = text.slice(0, headLength).replace(/(?<=\n)[^\n]{1,200}$|[\ud800-\udbff]$/, "");
  const tail = text
    .slice(text.length - length + headLength)
    .replace(/^[^\n]{0,200}\n(?=.)|^[\udc00-\udfff]/s, "");
  const missing = lengthBeforeCuts(text.slice(head.length, text.length - tail.length));
  return `${head}${head === "" || head.endsWith("\n") ? "" : "\n"}${gapOf(missing)}\n${tail}`;
}

export function gapOf(characters: number): string {
  return `[… ${characters} characters cut …]`;
}

export function hasGap(text: string): boolean {
  return text.search(GAP) !== -1;
}

export function lengthBeforeCuts(text: string): number {
  let { length } = text;
  for (const [gap, count] of text.matchAll(GAP)) length += Number(count) - gap.length;
  return length;
}
