// Tells news from what is known already and only put in other words.
import type { EventBody } from "../../core/memory/event.ts";
import { searchTerms } from "../../core/search-terms.ts";
import { textOf } from "./traces.ts";

const KNOWN_SHARE = 0.6;
const NEARLY_IDENTICAL = 0.75;
const QUESTION = /(?<=^|[.!?]\s|\n)(?:[^.!?\n]|[.!](?!\s))*\?/g;
/** Words that any rewording adds or drops. Those that negate are not among them. */
const FILLERS = new Set(
  searchTerms(`a an the and or but so of to in on at by for from with as into is are was were be been it its this
    that these they there here how what which when where do does has have had i we you our s t will would can
    must should need always also only all any each every use note remember project repository`),
);

/**
 * Whether most of `text` is in `known`, and the rest is the provider's own wording. One word can be news, as in
 * a changed port or tool. It is taken for news if the user or a command said it: the agent's words may be an echo.
 */
export function onlyRepeats(text: string, known: string, sources: EventBody[]): boolean {
  const [terms, old] = [termsOf(text), termsOf(known)];
  const added = [...terms].filter((term) => !old.has(term));
  if (added.length > terms.size * (1 - KNOWN_SHARE)) return false;
  const witnessed = termsOf(sources.map(testimonyOf).join("\n"));
  return !added.some((term) => witnessed.has(term));
}

export function isNearlyIdentical(a: string, b: string): boolean {
  const [first, second] = [termsOf(a), termsOf(b)];
  const shared = [...first].filter((term) => second.has(term)).length;
  return shared > 0 && (2 * shared) / (first.size + second.size) >= NEARLY_IDENTICAL;
}

function testimonyOf(body: EventBody): string {
  if (body.type === "reply" || body.type === "plan") return "";
  return body.type === "prompt" ? body.text.replace(QUESTION, "") : textOf(body);
}

function termsOf(text: string): Set<string> {
  return new Set(searchTerms(text).filter((term) => !FILLERS.has(term)));
}
