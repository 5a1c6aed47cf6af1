// How code and prose are cut into the terms that are matched.
import { stemmer } from "stemmer";
import { nameSet } from "../core/text.ts";

/** A term's hash. The index keeps only these, so it holds no source. */
export type TermId = number;

/** Distinct terms in ascending order, and how often each occurs. */
export interface Bag {
  ids: Uint32Array;
  counts: Uint8Array;
}

const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const WORD = /\p{Lu}{2,}s?(?!\p{Ll})\d*|\p{Lu}?\p{Ll}+\d*|\p{L}+/gu;
const MAX_IDENTIFIER_LENGTH = 80;
const MAX_COUNT = 255;
const MAX_REMEMBERED = 200_000;
const STOP_WORDS =
  nameSet(`a an the and or but of to in on at by for from with as into is are was were be been
  it its this that these those so if when than then there their they we you i not no do does did has have had
  will would should can could also which`);

export function identifiersIn(text: string): string[] {
  return (text.match(IDENTIFIER) ?? []).filter(({ length }) => length <= MAX_IDENTIFIER_LENGTH);
}

/** `parseHTTPHeaders` and "parse HTTP headers" have the same words. */
export function wordsIn(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) => word.toLowerCase());
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

export function stemsIn(text: string): string[] {
  return wordsIn(text)
    .filter((word) => !isStopWord(word))
    .map(stemmer);
}

/** The same for `SessionStore`, `session_store` and "session stores". */
export function nameKey(name: string): string {
  return stemsIn(name).join(" ");
}

/** Marks a name of several words as it is spelled, apart from others with its key. */
export function exactTerm(identifier: string): string {
  return `=${identifier}`;
}

export function termsOf(identifier: string): string[] {
  const stems = stemsIn(identifier);
  const whole = stems.length > 1 ? [stems.join(" ")] : [];
  return wordsIn(identifier).length > 1 ? [...stems, ...whole, exactTerm(identifier)] : stems;
}

/** FNV-1a, cut to the integers that V8 keeps unboxed. */
export function termId(term: string): TermId {
  let hash = 0x811c9dc5;
  for (let index = 0; index < term.length; index++)
    hash = Math.imul(hash ^ term.charCodeAt(index), 0x01000193);
  return hash >>> 2;
}

const remembered = new Map<string, TermId[]>();

export function termIdsIn(text: string, found: TermId[] = []): TermId[] {
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  for (const identifier of identifiersIn(text)) {
    let ids = remembered.get(identifier);
    if (!ids) {
      ids = termsOf(identifier).map(termId);
      // A copy, because a slice would keep its whole file in memory.
      remembered.set(Buffer.from(identifier).toString(), ids);
    }
    for (const id of ids) found.push(id);
  }
  return found;
}

export function bagOf(terms: readonly TermId[]): Bag {
  const ids: number[] = [];
  const counts: number[] = [];
  for (const id of Uint32Array.from(terms).sort()) {
    if (id === ids.at(-1)) counts[counts.length - 1] = Math.min(MAX_COUNT, (counts.at(-1) ?? 0) + 1);
    else {
      ids.push(id);
      counts.push(1);
    }
  }
  return { ids: Uint32Array.from(ids), counts: Uint8Array.from(counts) };
}
