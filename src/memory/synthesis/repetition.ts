// Tells what is new from what is known already and only put in other words.

import { countShared } from "../../core/text.ts";
import type { EventBody } from "../episodes/event.ts";
import { searchTerms } from "../recall/search-terms.ts";
import { textOf } from "./traces.ts";

const KNOWN_SHARE = 0.6;
const RETOLD_SHARE = 0.5;
const NEARLY_IDENTICAL = 0.75;
/** Words that any rewording adds or drops. Those that negate are not among them. */
const FILLERS = new Set(
  searchTerms(`a an the and or but so of to in on at by for from with as into is are was were be been it its this
    that these they there here how what which when where do does has have had i we you our s t will would can
    must should need require always also only all any each every first then now use note remember project`),
);

/**
 * Whether most of `text` is in `known`, and the rest is only wording. One word can be new, as in a changed port or
 * tool. It counts as new if the user or a command stated it: the agent's own words may be an echo.
 */
export function onlyRepeats(text: string, known: string, sources: EventBody[]): boolean {
  const [terms, old] = [termsOf(text), termsOf(known)];
  const added = [...terms].filter((term) => !old.has(term));
  if (added.length > terms.size * (1 - KNOWN_SHARE)) return false;
  return !sources.flatMap(statementsIn).some((statement) => {
    // A sentence about something else may have a word in common by chance, but hardly a number.
    const isRetold = countShared(statement, terms) >= statement.size * RETOLD_SHARE;
    return added.some((term) => statement.has(term) && (isRetold || /\d/.test(term)));
  });
}

export function isNearlyIdentical(a: string, b: string): boolean {
  const [first, second] = [termsOf(a), termsOf(b)];
  return (2 * countShared(first, second)) / (first.size + second.size) >= NEARLY_IDENTICAL;
}

function statementsIn(body: EventBody): Set<string>[] {
  if (body.type === "reply" || body.type === "plan") return [];
  const sentences = textOf(body).split(/(?<=[.!?;])\s|\n/);
  return sentences.filter((sentence) => !sentence.endsWith("?")).map(termsOf);
}

function termsOf(text: string): Set<string> {
  return new Set(searchTerms(text).filter((term) => !FILLERS.has(term)));
}
