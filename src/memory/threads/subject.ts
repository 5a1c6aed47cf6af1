// Whether a prompt is about some earlier work, or asks for something else.
import { countShared, shortId } from "../../core/text.ts";
import { asksAboutProgress, opensWithGoAhead, tellingTerms, termsOf } from "../episodes/prompts.ts";
import { endsOf, isPlain } from "../recall/query.ts";
import { queryTerms } from "../recall/search-terms.ts";
import { vocabularyOf } from "./same-thread.ts";
import { type Thread, unresolvedFailures } from "./thread.ts";

/** A prompt is about the work if it shares this many of its terms, or this part of them. */
const ENOUGH_TERMS = 2;
const ENOUGH_SHARE = 1 / 3;

export function isAboutThread(prompt: string, thread: Thread): boolean {
  if (prompt.includes(shortId(thread.id))) return true;
  const { decisions, checkpoints, handoffs, files } = thread;
  const noted = [...decisions, ...unresolvedFailures(thread), ...checkpoints, ...handoffs.slice(-1)];
  // Any work may touch a manifest or a page of the docs, and their names are plain words.
  const further = [...noted.map(({ text }) => text), ...files.map(baseNameOf)]
    .flatMap((text) => [...termsOf(text)])
    .filter((term) => !isPlain(term));
  return isAbout(prompt, new Set([...vocabularyOf(thread), ...further]));
}

/** Whether a prompt has these terms' subject, or none of its own. */
export function isAbout(prompt: string, terms: ReadonlySet<string>): boolean {
  if (opensWithGoAhead(prompt) || asksAboutProgress(prompt)) return true;
  const telling = tellingTerms(prompt);
  // A word such as "port" or "design" is an order in most prompts, and the subject of some work.
  const specific = queryTerms(endsOf(prompt)).filter(
    (term) => !isPlain(term) && (telling.includes(term) || terms.has(term)),
  );
  const own = specific.length > 0 ? specific : telling;
  const shared = countShared(own, terms);
  return shared >= ENOUGH_TERMS || shared >= ENOUGH_SHARE * own.length;
}

function baseNameOf(path: string): string {
  return path.replace(/^.*\/|\.[^./]*$/g, "");
}
