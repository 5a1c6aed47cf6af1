// A few marks of what a change did to a text. By them a later reader can tell whether the change is still there,
// though the text has changed in other ways too. A mark is a hash that is too short to be turned back into words.
import { fnv1a } from "../core/fnv.ts";
import { unique } from "../core/text.ts";

const MOST_MARKS = 12;
const MARK_BITS = 20;
const WORD = /[\p{L}\p{N}_]+/gu;

export interface LineMarks {
  /** The lines that the text lacked before. */
  added: number[];
  /** The lines that it lacked afterwards. */
  removed: number[];
  /** The words that it lacked before. They outlast a rewording of their lines. */
  words: number[];
}

/** The marks of all of a text's lines and words. */
export type TextMarks = Record<"lines" | "words", ReadonlySet<number>>;

export function marksOfChange(before: string, after: string): LineMarks {
  const [old, now] = [linesOf(before), linesOf(after)];
  const [added, removed] = [lackedBy(old, now), lackedBy(now, old)];
  const words = added.length > 0 ? lackedBy(wordsOf(before), wordsOf(added.join("\n"))) : [];
  const some = (texts: string[]): number[] => texts.slice(0, MOST_MARKS).map(markOf);
  return { added: some(added), removed: some(removed), words: some(words) };
}

export function marksOfText(text: string): TextMarks {
  return { lines: new Set([...linesOf(text)].map(markOf)), words: new Set([...wordsOf(text)].map(markOf)) };
}

/** The marks of one change and then another. What the second takes back of the first is in neither. */
export function joinMarks(first: LineMarks, second: LineMarks): LineMarks {
  const net = (marks: number[], opposite: number[] = []): number[] =>
    unique(marks)
      .filter((mark) => !opposite.includes(mark))
      .slice(0, MOST_MARKS);
  const [added, removed] = [first.added.concat(second.added), first.removed.concat(second.removed)];
  return {
    added: net(added, removed),
    removed: net(removed, added),
    words: net([...first.words, ...second.words]),
  };
}

/** Whether a text has none of the lines that a change added, all that it removed, and under half of its new words. */
export function isTakenOut({ added, removed, words }: LineMarks, text: TextMarks): boolean {
  if (added.some((mark) => text.lines.has(mark)) || !removed.every((mark) => text.lines.has(mark)))
    return false;
  // With no new word and no old line, lines that were taken out look like lines that were reworded.
  return words.length === 0 ? removed.length > 0 : !hasHalfOf(words, text.words);
}

export function hasHalfOf(marks: number[], among: ReadonlySet<number>): boolean {
  return marks.length > 0 && 2 * marks.filter((mark) => among.has(mark)).length >= marks.length;
}

/** The lines that say something, without their indentation. */
function linesOf(text: string): Set<string> {
  return new Set(text.split("\n").flatMap((line) => (/[\p{L}\p{N}]/u.test(line) ? line.trim() : [])));
}

function wordsOf(text: string): Set<string> {
  return new Set(text.match(WORD));
}

function lackedBy(known: Set<string>, texts: Set<string>): string[] {
  return [...texts].filter((text) => !known.has(text));
}

/** FNV-1a, mixed once more. Every line of a file is hashed, so it has to be cheap. */
function markOf(text: string): number {
  return Math.imul(fnv1a(text), 0x9e3779b1) >>> (32 - MARK_BITS);
}
