// Measures of how alike two gists are. Each is symmetric.

import { memoizeByObject } from "../../core/memoize-by-object.ts";
import type { Gist, LikelyFile } from "./gist.ts";

/** The chance that two plans share a file though none is guessed. */
const UNFORESEEN_CHANCE = 0.004;
/**
 * The exponent that raises small chances: most work touches several files, so a second guess is likelier than
 * its share says.
 */
const FLATTENING = 0.75;
const WORDING_WEIGHT = 2.5;
/** What is added to the likeness of two wordings, so that a sure symbol needs few words in common. */
const WORDING_BASE = 0.3;
/** A meeting's score is divided by its file's activity, raised by this floor and taken to this power. */
const ACTIVITY = { floor: 0.02, exponent: 0.3 };

export interface CommonFile {
  path: string;
  /** The chance that both change it. */
  chance: number;
  /** The chance that both change each symbol, likeliest first. */
  symbols: [string, number][];
  /** The share of recent commits that changed it, or 1 if that is not known. */
  activity: number;
  /** Both have claims in it, which say more than any guess. */
  isClaimedByBoth: boolean;
}

/** A symbol that two plans may both change. */
export interface Meeting {
  /** `path#Symbol`. */
  target: string;
  score: number;
}

interface Lookup {
  files: Map<string, LikelyFile>;
  terms: Map<string, number>;
}

/** A gist's files and terms as maps, cached as a live intent's gist is compared with every later plan. */
const lookupOf = memoizeByObject(
  (gist: Gist): Lookup => ({
    files: new Map(gist.files.map((file) => [file.path, file])),
    terms: new Map(gist.terms),
  }),
);

/** Ranks pairs of plans by how likely they are to meet in a file. */
export function likeness(a: Gist, b: Gist, files: CommonFile[] = commonFiles(a, b)): number {
  const chance = files.reduce((total, file) => total + file.chance ** FLATTENING, UNFORESEEN_CHANCE);
  return chance * Math.exp(WORDING_WEIGHT * Math.sqrt(wordingCosine(a, b)));
}

/**
 * The symbol with the best evidence that both plans change it: the chance of that, times how alike their wording is.
 * A busy file counts for less, since most plans point at it whatever they are about. So the more a repository's work
 * crowds into a few files, the more evidence is asked for.
 */
export function likeliestMeeting(a: Gist, b: Gist, files: CommonFile[]): Meeting | undefined {
  let best: Meeting | undefined;
  for (const {
    path,
    activity,
    symbols: [likeliest],
  } of files) {
    if (!likeliest) continue;
    const [symbol, chance] = likeliest;
    const score = chance / (activity + ACTIVITY.floor) ** ACTIVITY.exponent;
    if (!best || score > best.score) best = { target: `${path}#${symbol}`, score };
  }
  if (!best) return undefined;
  const wording = (wordingCosine(a, b) + subjectCosine(a, b)) / 2;
  return wording > 0 ? { ...best, score: best.score * (wording + WORDING_BASE) } : undefined;
}

/** The files that both may change, likeliest first, without those that everyone touches. */
export function commonFiles(a: Gist, b: Gist): CommonFile[] {
  const others = lookupOf(b).files;
  const common: CommonFile[] = [];
  for (const file of a.files) {
    const other = others.get(file.path);
    if (other && !file.shared && !other.shared) common.push(commonFile(file, other));
  }
  return common.sort((x, y) => y.chance - x.chance || x.path.localeCompare(y.path));
}

export function wordingCosine(a: Gist, b: Gist): number {
  return total(products(a.terms, lookupOf(b).terms));
}

export function subjectCosine(a: Gist, b: Gist): number {
  return commonSubject(a, b).length / (Math.sqrt(a.subject.length * b.subject.length) || 1);
}

export function commonSubject(a: Gist, b: Gist): string[] {
  return a.subject.filter((stem) => b.subject.includes(stem));
}

function total(entries: [string, number][]): number {
  return entries.reduce((sum, [, weight]) => sum + weight, 0);
}

function commonFile(a: LikelyFile, b: LikelyFile): CommonFile {
  const chance = a.weight * b.weight;
  const shares = a.symbols.length > 0 && b.symbols.length > 0 ? products(a.symbols, new Map(b.symbols)) : [];
  return {
    path: a.path,
    chance,
    symbols: shares.map(([symbol, share]) => [symbol, chance * share]),
    activity: Math.min(a.activity ?? 1, b.activity ?? 1),
    isClaimedByBoth: Boolean(a.claimed && b.claimed),
  };
}

function products(a: [string, number][], weights: ReadonlyMap<string, number>): [string, number][] {
  return a
    .filter(([key]) => weights.has(key))
    .map(([key, weight]): [string, number] => [key, weight * (weights.get(key) ?? 0)])
    .sort((x, y) => y[1] - x[1]);
}
