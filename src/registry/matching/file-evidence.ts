// The files that a plan could be about, and the evidence for each.

import { memoizeByObject } from "../../core/memoize-by-object.ts";
import { unique } from "../../core/text.ts";
import type { Claim } from "../../intents/claim.ts";
import { occurrencesOf } from "../bag.ts";
import { fileName } from "../concept-names.ts";
import type { IndexedFile } from "../indexing/worktree-index.ts";
import { areNearby } from "../nearby-pairs.ts";
import { nameKey, stemsIn, type TermId } from "../terms.ts";
import type { CommitHistory } from "./history.ts";
import type { Passage, PlanQuery } from "./query.ts";
import { addTo, rarity, saturated, sum } from "./scoring.ts";
import type { FileSearch, Scores } from "./search.ts";

export interface MatchInputs {
  query: PlanQuery;
  claims: Claim[];
  search: FileSearch;
  history: CommitHistory;
}

export interface FileFeatures {
  /** The plan gives its path. */
  pathNamed: number;
  /** The plan names symbols that it defines. */
  symbolsNamed: number;
  /** The plan has its name, written as code. */
  nameSpelled: number;
  /** The summary has its name's words in a row, by how rare they are. */
  nameInSummary: number;
  /** The share of its name that the summary has, and that the whole plan has. */
  summaryNameWords: number;
  nameWords: number;
  /** BM25 of its content for the summary, and for the whole plan, against the best file's. */
  summaryWords: number;
  words: number;
  /** BM25 for the plan's identifiers as they are spelled. */
  spellings: number;
  /** Words that stand together in the plan do so in the file. */
  pairs: number;
  /** The same for words that are a few apart, against the best file. */
  nearby: number;
  /** It changed in commits that read like the summary. */
  precedents: number;
  /** It changes often, which counts as far as the plan names no file. */
  activity: number;
}

export interface FileEvidence {
  file: IndexedFile;
  features: FileFeatures;
}

/** How many files each kind of evidence puts forward: of the role that the work is for, and of the others. */
const CANDIDATES = { aimedAt: 25, others: 5 };
/** BM25's saturation for a summary. It names a topic, so a file that keeps repeating its words goes on gaining. */
const SUMMARY_SATURATION = 10;
const MAX_CLAIMED = 50;

interface Naming {
  name: string;
  key: string;
  stems: string[];
}

const namingOf = memoizeByObject(({ path }: IndexedFile): Naming => {
  const name = fileName(path);
  return { name, key: nameKey(name), stems: stemsIn(name) };
});

export function gatherFileEvidence({
  query: { summary, all },
  claims,
  search,
  history,
}: MatchInputs): FileEvidence[] {
  const words = search.rank("content", all.stems);
  const summaryWords = search.rank("content", summary.stems, SUMMARY_SATURATION);
  const spellings = search.rank("content", all.spellings);
  const paths = search.rank("path", [...all.stems, ...all.phrases]);
  const precedents = search.rankPaths(history.pathsChangedFor(summary.stems));
  const activity = search.rankPaths(history.activity);
  const files = unique([
    ...claims.flatMap(({ path = "" }) => search.index.idOf(path) ?? []).slice(0, MAX_CLAIMED),
    ...[words, summaryWords, spellings, paths, precedents, activity].flatMap((each) =>
      search.leadersOf(each, CANDIDATES),
    ),
  ]).map((id) => search.index.file(id));

  const pairs = pairScores(files, all.pairs, search, (file, pair) =>
    saturated(occurrencesOf(file.words.pairs, pair), search.relativeLength(file.id)),
  );
  const nearby = pairScores(files, all.nearbyPairs, search, (file, pair) =>
    Number(areNearby(file.words.neighbourhoods, pair)),
  );
  const namedInSummary = namedIn(summary, files, search);
  const vagueness = 1 - Math.max(0, ...namedIn(all, files, search).values());
  const tokens = new Set(all.text.match(/`[\w-]+`|[\w-]+/g));
  const relative = (scoreOf: (file: IndexedFile) => number): ((file: IndexedFile) => number) => {
    const highest = Math.max(0, ...files.map((file) => (file.role === search.role ? scoreOf(file) : 0)));
    return (file) => Math.min(1, scoreOf(file) / (highest || 1));
  };
  const shareOf = {
    words: relative(({ id }) => words.scoreOf(id)),
    nearby: relative((file) => nearby.get(file) ?? 0),
    summaryWords: relative(({ id }) => summaryWords.scoreOf(id)),
    precedents: relative(({ id }) => precedents.scoreOf(id)),
  };

  return files.map((file) => {
    const { name, key, stems } = namingOf(file);
    const own = claims.filter(({ path }) => path === file.path);
    const features = {
      pathNamed: Number(own.some(({ symbol }) => !symbol)),
      symbolsNamed: Math.log1p(own.filter(({ symbol }) => symbol).length),
      nameSpelled: Number(tokens.has(`\`${name}\``) || (tokens.has(name) && key.includes(" "))),
      nameInSummary: namedInSummary.get(file) ?? 0,
      summaryNameWords: coverage(stems, summary, search),
      nameWords: coverage(stems, all, search),
      summaryWords: shareOf.summaryWords(file),
      words: shareOf.words(file),
      spellings: spellings.scoreOf(file.id) / Math.sqrt(all.stems.length + 1),
      pairs: Math.log1p(pairs.get(file) ?? 0),
      nearby: shareOf.nearby(file),
      precedents: shareOf.precedents(file),
      activity: Math.log1p(activity.scoreOf(file.id)) * vagueness,
    };
    return { file, features };
  });
}

/** Scores the files by pairs of words. Pairs are too many to invert, so they are only counted among the candidates. */
function pairScores(
  files: IndexedFile[],
  pairs: TermId[],
  search: FileSearch,
  worthOf: (file: IndexedFile, pair: TermId) => number,
): Scores {
  const scores: Scores = new Map();
  for (const pair of pairs) {
    const matching = files.filter((file) => worthOf(file, pair) > 0);
    const weight = rarity(matching.filter(({ role }) => role === search.role).length, search.total);
    for (const file of matching) addTo(scores, file, weight * worthOf(file, pair));
  }
  return scores;
}

/**
 * Scores the files that a passage names, longest name first: "the rule tester" names `rule-tester.js`, and not
 * `rule.js`.
 */
function namedIn({ text }: Passage, files: IndexedFile[], search: FileSearch): Scores {
  const named: Scores = new Map();
  let rest = ` ${nameKey(text)} `;
  for (const key of unique(files.map((file) => namingOf(file).key)).sort((a, b) => b.length - a.length)) {
    if (!rest.includes(` ${key} `)) continue;
    rest = rest.replaceAll(` ${key} `, " | ");
    for (const file of files) if (namingOf(file).key === key) named.set(file, search.relativeRarity(key));
  }
  return named;
}

function coverage(own: string[], { stems }: Passage, search: FileSearch): number {
  const weightOf = (some: string[]): number => sum(some.map((stem) => search.rarityOf("path", stem)));
  return weightOf(own.filter((stem) => stems.includes(stem))) / (weightOf(own) || 1);
}
