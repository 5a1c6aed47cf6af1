// The notes that share words with a query, and how much that says.
import type { Recallable, RecallStore } from "../sqlite/recall-store.ts";
import { isPlain, type RecallQuery } from "./query.ts";

const CANDIDATES = 40;
/**
 * The limit on the search: the rarest terms find the candidates, until they are in this many notes. All terms then
 * score them.
 */
const MOST_POSTINGS = 5000;
/** A number added to the store's size, so that a word in all of three notes is not yet taken for a common one. */
const UNSEEN_NOTES = 10;
const LEAST_PLAIN_WORDS = 3;

export interface Match {
  note: Recallable;
  /** The terms in common, the weightiest first. */
  shared: string[];
  /** The score, which is comparable only within one query. */
  score: number;
  /** How far the match goes beyond chance, on one scale for any query and any store. */
  likeness: number;
}

/** A query's matches, best first, with what the store says of its terms. */
export interface Findings {
  matches: Match[];
  /** How many notes have each term, and how many there are. */
  frequencies: ReadonlyMap<string, number>;
  notes: number;
  /** The mean length of a note, in characters. */
  noteLength: number;
}

/** Finds the notes that match a query. `others` are weighed too, whether or not the search finds them. */
export function findMatches(
  store: RecallStore,
  query: RecallQuery,
  others: readonly Recallable[] = [],
): Findings {
  const frequencies = store.frequencies([...query.keys()]);
  const found = store.matching(rarest(frequencies), CANDIDATES);
  const notes = store.size();
  const counts = { frequencies, notes, noteLength: store.usualLength() };
  if (found.length === 0) return { matches: [], ...counts };
  const size = notes + UNSEEN_NOTES;
  const rarity = (term: string): number => Math.log1p(size / (frequencies.get(term) || 1)) / Math.log1p(size);
  const weights = [...query]
    .map(([term, weight]): [string, number] => [term, weight * rarity(term)])
    .sort((a, b) => b[1] - a[1]);
  // The larger the store, the more it says that a word is nowhere in it.
  const unknownWeight =
    sum(weights.filter(([term]) => !frequencies.get(term))) * Math.log(size / UNSEEN_NOTES);
  const matches = [...found, ...others.filter((other) => !found.some(({ id }) => id === other.id))]
    .map((note) => matchOf(note, weights, unknownWeight))
    .filter(({ shared }) => shared.length > 0)
    .sort((a, b) => b.score - a.score);
  return { matches, ...counts };
}

function rarest(frequencies: Map<string, number>): string[] {
  const known = [...frequencies].filter(([, count]) => count > 0).sort((a, b) => a[1] - b[1]);
  let postings = 0;
  return known.flatMap(([term, count], index) => {
    postings += count;
    return index === 0 || postings <= MOST_POSTINGS ? [term] : [];
  });
}

function matchOf(note: Recallable, weights: [string, number][], unknownWeight: number): Match {
  const words = new Set(`${note.keyTerms} ${note.textTerms}`.split(" "));
  const paths = new Set(note.fileTerms.split(" "));
  const common = weights.filter(([term]) => words.has(term) || paths.has(term));
  const shared = common.map(([term]) => term);
  const inBoth = common.filter(([term]) => words.has(term) && paths.has(term));
  // A long note shares words with anything. One of ten terms has a length of 1.
  const length = ((new Set([...words, ...paths]).size + 10) / 20) ** 0.25;
  const evidence = sum(common) + sum(inBoth);
  // One word in common is mostly chance, unless it is about all that was asked.
  const chance = (common[0]?.[1] ?? 0) * (1 - (sum(common) / sum(weights)) ** 2);
  const saysSomething = shared.length >= LEAST_PLAIN_WORDS || !shared.every(isPlain);
  const likeness = saysSomething ? (evidence - chance) / length / Math.sqrt(sum(weights) + unknownWeight) : 0;
  return { note, shared, score: evidence / length, likeness };
}

function sum(weights: [string, number][]): number {
  return weights.reduce((total, [, weight]) => total + weight, 0);
}
