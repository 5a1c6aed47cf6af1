// How code and prose are cut into the terms that are matched.
import { stemmer } from "stemmer";
import { fnv1a } from "../core/fnv.ts";
import { memoizeByWord } from "../core/memoize-by-word.ts";
import { nameSet } from "../core/text.ts";

/** A term's hash. The index keeps only these, so it holds no source. */
export type TermId = number;

const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]*|\b\d{3}\b/gu;
const WORD = /\p{Lu}{2,}s?(?!\p{Ll})\d*|\p{Lu}?\p{Ll}+\d*|\p{L}+|\d+/gu;
const MAX_IDENTIFIER_LENGTH = 80;
const MAX_WORD_LENGTH = 24;
const MAX_CACHED_WORDS = 50_000;
const STOP_WORDS =
  nameSet(`a an the and or but of to in on at by for from with as into is are was were be been
  it its this that these those so if when than then there their they we you i not no do does did has have had
  will would should can could also which s t don doesn`);

const stemOf = memoizeByWord(MAX_CACHED_WORDS, (word) => stemmer(word.slice(0, MAX_WORD_LENGTH)));

/** The identifiers in a text. Numbers of three digits count, since they are mostly status codes. */
export function identifiersIn(text: string): string[] {
  const found = text.match(IDENTIFIER) ?? [];
  return text.length <= MAX_IDENTIFIER_LENGTH
    ? found
    : found.filter(({ length }) => length <= MAX_IDENTIFIER_LENGTH);
}

/** The words in lower case: `parseHTTPHeaders` and "parse HTTP headers" have the same. */
export function wordsIn(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) => word.toLowerCase());
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

export function stemsIn(text: string): string[] {
  return wordsIn(text)
    .filter((word) => !isStopWord(word))
    .map(stemOf);
}

/** A name's stems, which are the same for `SessionStore`, `session_store` and "session stores". */
export const nameKey: (name: string) => string = memoizeByWord(MAX_CACHED_WORDS, (name) =>
  wordsIn(name).map(stemOf).join(" "),
);

/** The term for an identifier as it is spelled, apart from others with its stems. */
export function exactTerm(identifier: string): string {
  return `=${identifier}`;
}

/** FNV-1a, cut to the integers that V8 keeps unboxed. */
export function termId(term: string): TermId {
  return fnv1a(term) >>> 2;
}

/**
 * Adds a pair for each stem with the `reach` before it, in either order. Words that stand together say more than
 * each alone.
 */
export function addPairs(stems: readonly TermId[], reach: number, pairs: TermId[]): TermId[] {
  for (let second = 1; second < stems.length; second++)
    for (let first = Math.max(0, second - reach); first < second; first++)
      if (stems[first] !== stems[second]) pairs.push((stems[first] ?? 0) ^ (stems[second] ?? 0));
  return pairs;
}
