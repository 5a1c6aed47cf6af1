// Tells two wordings of one task from one wording of two tasks.
import type { Gist } from "./gist.ts";
import { commonSubject, subjectCosine, wordingCosine } from "./likeness.ts";

const SAME_SUBJECT = 0.7;
const SAME_WORDING = 0.7;
/** Two subjects with fewer words in common than this have to be equal. */
const ENOUGH_WORDS = 3;
const TEMPLATE_SHARE = 0.6;

export function isSameWork(a: Gist, b: Gist): boolean {
  if (!isWordedAlike(a, b) || nameOtherThings(a, b) || swapsAWord(a, b) || differInLabel(a, b)) return false;
  return !shareOnlyAPath(a, b) || isWordForWord(a, b);
}

function isWordedAlike(a: Gist, b: Gist): boolean {
  const common = commonSubject(a, b);
  if (common.length >= ENOUGH_WORDS)
    return subjectCosine(a, b) >= SAME_SUBJECT || wordingCosine(a, b) >= SAME_WORDING;
  return common.length > 1 && subjectCosine(a, b) === 1;
}

/**
 * Whether the common words only name a file: "Speed up the content type parser", "Fix the content type
 * parser".
 */
function shareOnlyAPath(a: Gist, b: Gist): boolean {
  return commonSubject(a, b).every((stem) => a.place.includes(stem) || b.place.includes(stem));
}

/**
 * Whether both are mostly one sentence, about different things: "Add a timeout to X", "Add a timeout to Y".
 */
export function isOneTemplate(a: Gist, b: Gist): boolean {
  const prefix = commonStart(a.summary, b.summary);
  const suffix = commonStart(a.summary.slice(prefix).reverse(), b.summary.slice(prefix).reverse());
  const shortest = Math.min(a.summary.length, b.summary.length);
  const differ =
    nameOtherThings(a, b) || differInLabel(a, b) || (ownWords(a, b).length > 0 && ownWords(b, a).length > 0);
  return differ && prefix > 0 && prefix + suffix >= TEMPLATE_SHARE * shortest;
}

/** A type that one plan will create and the other will too, by that name or in words. */
export function newTypeOfBoth(a: Gist, b: Gist): string | undefined {
  const addedBy = (other: Gist, [, key]: [string, string]): boolean =>
    other.newTypes.some(([, its]) => its === key) ||
    other.newThings.some((thing) => ` ${thing}`.endsWith(` ${key}`));
  return (a.newTypes.find((type) => addedBy(b, type)) ?? b.newTypes.find((type) => addedBy(a, type)))?.[0];
}

function nameOtherThings(a: Gist, b: Gist): boolean {
  return a.names.length > 0 && b.names.length > 0 && !a.names.some((name) => b.names.includes(name));
}

/** Whether they differ in a one-letter label: "shard A" and "shard B", where "A" reads as an article. */
function differInLabel(a: Gist, b: Gist): boolean {
  return a.summary.some((word, index) => {
    const other = b.summary[index];
    return word.length === 1 && other?.length === 1 && word !== other;
  });
}

function isWordForWord(a: Gist, b: Gist): boolean {
  return a.summary.join(" ") === b.summary.join(" ");
}

/**
 * Whether each has a subject word of its own beside the same common word: "the user list", "the order list".
 */
function swapsAWord(a: Gist, b: Gist): boolean {
  const others = contextsOfOwnWords(b, a);
  return contextsOfOwnWords(a, b).some((context) => others.includes(context));
}

function contextsOfOwnWords(gist: Gist, other: Gist): string[] {
  const own = ownWords(gist, other);
  const isCommon = (word: string): boolean => other.summary.includes(word);
  return gist.summary.flatMap((word, index) => {
    if (!own.includes(word)) return [];
    const [before, after] = [gist.summary.slice(0, index), gist.summary.slice(index)];
    return [`after ${before.findLast(isCommon)}`, `before ${after.find(isCommon)}`];
  });
}

function ownWords(gist: Gist, other: Gist): string[] {
  return gist.subject.filter((stem) => !other.summary.includes(stem));
}

function commonStart(a: string[], b: string[]): number {
  const differing = a.findIndex((word, index) => word !== b[index]);
  return differing === -1 ? a.length : differing;
}
