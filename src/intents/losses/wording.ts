// What a line says, apart from how it is laid out. A formatter changes the layout, and leaves the wording.

/** A comment's or list's marker, which is repeated when its text is wrapped. */
const MARKER = /^\s*(?:\/\/+|#+|[*-](?=\s))/;
/** A word, or a sign other than those that formatters add, drop and swap. */
const TOKEN = /[\p{L}\p{N}_$]+|[^\s'"`;,(){}\\]/gu;
/** A line whose names a formatter may sort. */
const IMPORT = /^(?:import|from|use|export) /;

/** A line's tokens, with a space between each. Empty for a blank line or a lone bracket. */
export function wordingOf(line: string): string {
  return line.replace(MARKER, "").match(TOKEN)?.join(" ") ?? "";
}

/** What a line is known by in any layout: its wording, or for a lone bracket its text. */
export function keyOf(line: string): string {
  return wordingOf(line) || line.trim();
}

/** The wording of several lines, read straight through. */
export class Passage {
  private readonly text: string;

  constructor(lines: string[]) {
    this.text = ` ${lines.map(wordingOf).filter(Boolean).join(" ")} `;
  }

  count(wording: string): number {
    const sought = ` ${wording} `;
    let count = 0;
    for (let at = this.text.indexOf(sought); at !== -1; at = this.text.indexOf(sought, at + 1)) count++;
    return count;
  }
}

/** Whether `whole` says all that `part` does, as when a name has been added to an import. */
export function includesWording(whole: string, part: string): boolean {
  const [tokens, sought] = [whole.split(" "), part.split(" ")];
  if (IMPORT.test(part)) return sought.every((token) => tokens.includes(token));
  let found = 0;
  for (const token of tokens) if (token === sought[found]) found++;
  return found === sought.length;
}

/** Whether one line could be the other after a small edit: they share at least half of their tokens. */
export function areAlike(a: string, b: string): boolean {
  const [ours, theirs] = [new Set(a.split(" ")), new Set(b.split(" "))];
  const shared = [...ours].filter((token) => theirs.has(token)).length;
  return 2 * shared >= Math.max(ours.size, theirs.size);
}
