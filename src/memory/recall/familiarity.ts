// How much a prompt sounds like the project that the notes are about. The more it does, the less it has to share with
// any one note. The weights were fitted to the prompts of `bench:recall`, less npm's.
import { commonRankOf } from "./common-words.ts";
import type { Findings, Match } from "./matching.ts";
import { isPlain, type RecallQuery } from "./query.ts";
import { searchTerms } from "./search-terms.ts";

/** The likeness from which a note is related: when nothing is known of the prompt's familiarity, and at its extremes. */
export const LEAST_LIKENESS = { usual: 0.28, familiar: 0.12, foreign: 0.55 };

const WEIGHTS = { usage: 0.93, ownWords: 1.67, phrases: 4.4, agreement: 1.43, neutral: 2.2 };
/** Familiarity counts from a store of this many notes, and in full from that many. */
const TRUSTED = { from: 10, fully: 110 };
/** Terms are counted as if the store had this many notes, and they were no longer than this on average. */
const STANDARD = { notes: 400, noteLength: 150 };
const SMOOTHING = 0.5;
/** The most that one word counts against a prompt. */
const LOWEST_USAGE = -1.5;
const LEADING_MATCHES = 10;
/** Notes with a smaller share of common words are not in English, and every word would pass for the project's own. */
const ENGLISH_SHARE = 0.4;

/** The likeness that the first note for a query has to reach. `text` is what the query was made from. */
export function leastLikenessFor(query: RecallQuery, text: string, findings: Findings): number {
  const { usual, familiar, foreign } = LEAST_LIKENESS;
  const trust = Math.min(1, (findings.notes - TRUSTED.from) / (TRUSTED.fully - TRUSTED.from));
  if (trust <= 0 || !areInEnglish(findings.matches)) return usual;
  const least = usual * Math.exp(-trust * familiarityOf(query, text, findings));
  return Math.max(familiar, Math.min(foreign, least));
}

/** Above 0 if the query is more like these notes than a prompt about other software would be. */
function familiarityOf(query: RecallQuery, text: string, findings: Findings): number {
  const { matches, frequencies, notes, noteLength } = findings;
  // Long notes have more of any word.
  const brevity = Math.min(1, STANDARD.noteLength / noteLength);
  let [usage, ownWords, length] = [0, 0, 1];
  for (const [term, weight] of query) {
    const count = ((frequencies.get(term) ?? 0) * brevity * STANDARD.notes) / notes;
    const rank = commonRankOf(term);
    usage +=
      weight * Math.max(LOWEST_USAGE, Math.log((count + SMOOTHING) / (expectedCount(rank) + SMOOTHING)));
    if (rank === undefined && !isPlain(term)) ownWords += weight * Math.log1p(count);
    length += weight;
  }
  const wording =
    WEIGHTS.usage * usage +
    WEIGHTS.ownWords * ownWords +
    WEIGHTS.phrases * brevity * sharedPhrases(query, text, matches);
  return wording / Math.sqrt(length) + WEIGHTS.agreement * agreementOf(matches) - WEIGHTS.neutral;
}

/** How many notes of any project's standard store would have a word of this rank, by Zipf's law. */
function expectedCount(rank: number | undefined): number {
  return rank === undefined ? 0 : 3000 / (rank + 100);
}

/** The weight of the pairs of words that stand together both in the text and in the matches. */
function sharedPhrases(query: RecallQuery, text: string, matches: readonly Match[]): number {
  const wordings = matches.map(({ note }) => ` ${note.keyTerms} | ${note.textTerms} | ${note.fileTerms} `);
  const terms = searchTerms(text);
  const phrases = new Map<string, number>();
  for (const [index, second] of terms.entries()) {
    const first = terms[index - 1] ?? "";
    const weight = Math.min(query.get(first) ?? 0, query.get(second) ?? 0);
    if (weight > 0 && first !== second && !(isPlain(first) && isPlain(second)))
      phrases.set(` ${first} ${second} `, weight);
  }
  let total = 0;
  for (const [phrase, weight] of phrases)
    total += weight * Math.log1p(wordings.filter((wording) => wording.includes(phrase)).length);
  return total;
}

/** The largest share of the leading matches that are about one file. */
function agreementOf(matches: readonly Match[]): number {
  const counts = new Map<string, number>();
  for (const file of matches.slice(0, LEADING_MATCHES).flatMap(({ note }) => note.files))
    counts.set(file, (counts.get(file) ?? 0) + 1);
  return Math.max(0, ...counts.values()) / LEADING_MATCHES;
}

function areInEnglish(matches: readonly Match[]): boolean {
  const terms = matches
    .slice(0, LEADING_MATCHES)
    .flatMap(({ note }) => `${note.keyTerms} ${note.textTerms}`.trim().split(" "));
  return terms.filter((term) => commonRankOf(term) !== undefined).length > ENGLISH_SHARE * terms.length;
}
