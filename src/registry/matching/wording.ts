// What a plan's own words say of its work, whatever the repository holds.

import { unique } from "../../core/text.ts";
import type { Gist } from "../../intents/verdicts/gist.ts";
import { nameKey, stemsIn } from "../terms.ts";
import type { MatchInputs } from "./file-evidence.ts";
import { isSubjectStem } from "./plain-words.ts";
import { best } from "./scoring.ts";

const MAX_SUMMARY_WORDS = 24;
const MAX_TERMS = 20;
const SUMMARY_BOOST = 2;
/** A path in prose. It says where the work is, which the likely files already do. */
const PATH =
  /[\w.-]*\/[\w./-]*\.\w{1,5}\b|\b[\w-]+\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|swift|rb|php|cs|[ch](?:pp)?|cc|sh|vue|svelte|json|ya?ml|toml|md)\b/g;

export function wordingOf(
  { query, search }: MatchInputs,
  likeliestPath = "",
): Pick<Gist, "summary" | "subject" | "place" | "terms"> {
  const summary = nameKey(query.summary.text.replace(PATH, " ")).split(" ").slice(0, MAX_SUMMARY_WORDS);
  const subject = tellingStems(query.summary.text).filter((stem) => summary.includes(stem));
  const weights = tellingStems(query.all.text).map((stem): [string, number] => [
    stem,
    (0.1 + search.relativeRarity(stem)) * (subject.includes(stem) ? SUMMARY_BOOST : 1),
  ]);
  const terms = best(weights, MAX_TERMS);
  const length = Math.hypot(...terms.map(([, weight]) => weight));
  const place = subject.filter((stem) => stemsIn(likeliestPath).includes(stem));
  return { summary, subject, place, terms: terms.map(([stem, weight]) => [stem, weight / length]) };
}

function tellingStems(text: string): string[] {
  return unique(stemsIn(text.replace(PATH, " ")).filter(isSubjectStem));
}
