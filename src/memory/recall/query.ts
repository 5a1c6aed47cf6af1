// A prompt as the terms that are looked for.

import { onFirstUse } from "../../core/on-first-use.ts";
import { unique } from "../../core/text.ts";
import { isSubjectStem } from "../../registry/matching/plain-words.ts";
import { searchTerms } from "./search-terms.ts";

/** How much is read of each end of a long prompt: the request is before what was pasted, or after it. */
const END_LENGTH = 1000;
/** The first line, up to this length, tends to name the subject. So may the last, after something pasted. */
const OPENING_LENGTH = 200;
const LATER_WEIGHT = 0.5;
/** The longest prompt that is taken as typed. Past it, the more was pasted, the less any word says. */
const TYPED_LENGTH = 5000;
const PLAIN_WEIGHT = 0.5;

const emptyWords = onFirstUse(
  () =>
    new Set(
      searchTerms(`a an the and or but of to in on at by for from with as into is are was were be been being am it its
    this that these those so if when than then there their they them we us our you your i me my he she not no do does
    did has have had will would should can could may might must also which what who why how where here s t d ll m re
    ve don doesn isn didn please thanks thank ok okay yes hi hello just about some any`),
    ),
);
/** Words that say that work goes on or is over, and not what it is. */
const progressWords = onFirstUse(
  () =>
    new Set(
      searchTerms(`carry keep going ahead proceed resume pick left off stopped rest last time yesterday earlier back
    try retry good great fine looks sounds successfully finished completed implemented made requested asked tell
    explain show help want need like know think way`),
    ),
);

/** Each term, and from 0 to 1 how much its place and its kind say of the subject. */
export type RecallQuery = ReadonlyMap<string, number>;

export function queryOf(prompt: string): RecallQuery {
  const ends = endsOf(prompt);
  const [opening = ""] = ends.slice(0, OPENING_LENGTH).split("\n");
  const closing = prompt.length > 2 * END_LENGTH ? ends.slice(-OPENING_LENGTH).split("\n").at(-1) : "";
  const inRequest = new Set(searchTerms(`${opening} ${closing}`));
  const terms = unique(searchTerms(ends)).filter((term) => !emptyWords().has(term));
  const later = LATER_WEIGHT * Math.min(1, TYPED_LENGTH / prompt.length) ** 0.5;
  return new Map(
    terms.map((term) => [term, (inRequest.has(term) ? 1 : later) * (isPlain(term) ? PLAIN_WEIGHT : 1)]),
  );
}

export function endsOf(prompt: string): string {
  const text = prompt.trim();
  return text.length > 2 * END_LENGTH ? `${text.slice(0, END_LENGTH)}\n${text.slice(-END_LENGTH)}` : text;
}

/** Whether work on any subject might use this word. A store of three notes cannot show which words those are. */
export function isPlain(term: string): boolean {
  return (
    !isSubjectStem(term) || progressWords().has(term) || emptyWords().has(term) || /^\d{1,2}$/.test(term)
  );
}
