// What a user's prompt is to the work in hand. The rules know only English, and in doubt it is a follow-up.

import { onFirstUse } from "../../core/on-first-use.ts";
import { nameSet, names, wordsOf } from "../../core/text.ts";
import { isSubjectStem } from "../../registry/matching/plain-words.ts";
import { queryTerms, searchTerms, termOf } from "../recall/search-terms.ts";

const LOOKED_AT = 4000;
const FEWEST_OWN_TERMS = 3;

const COURTESY =
  /^(?:(?:ok(?:ay)?|right|alright|good|great|nice|perfect|cool|done|thanks|thank you|please|now|so)\b[\s,.!:;—–-]*)+/;
const MARKER = new RegExp(
  "^(?:(?:(?:here'?s|on ?to|time for|for) )?(?:an? |the )?" +
    "(?:(?:new|different|separate|unrelated) (?:task|topic)|(?:completely |totally )?unrelated(?: to (?:that|this))?|" +
    "something (?:completely |totally )?(?:different|unrelated)|on an unrelated note|(?:switching|changing) (?:tasks|topics?|gears)|" +
    String.raw`moving on|let'?s move on)(?=\s*(?:[:,.;!\n—–]|- |$)))`,
);
const IMPERATIVES = nameSet("add build create design implement introduce migrate port upgrade write");
/** Words that point at what has been said or done, or name the chores that finish any task. */
const BACK_REFERENCES = nameSet(`it its this that these those them they their there here same also too again
  instead rest remaining other others another more missing above previous earlier last next you your we our
  just still well both each similar similarly likewise accordingly corresponding change changes new old
  test tests spec specs coverage doc docs documentation docstring docstrings comment comments readme changelog
  commit pr pull branch summary example examples type types error errors logging validation case cases`);
const commonTerms = onFirstUse(
  () =>
    new Set(
      names(`a an the and or of to in on at by for from with as into is are be so when which all every
    please now ${[...IMPERATIVES].join(" ")}`).map(termOf),
    ),
);
const GO_AHEAD =
  nameSet(`ok okay yes yeah yep y sure fine good great thanks thank you please now and so let s us
  go ahead on do it that this the continue carry keep going proceed resume finish pick up where we left off
  stopped work task job with rest try again lgtm commit push`);
const CARRY_ON = new RegExp(
  "^(?:let'?s |(?:can|could) you )?(?:continue|carry on|keep going|go on|resume|pick (?:it |this )?up|finish|" +
    "complete(?= (?:the|it|this|that|what)|[.!]?$)|" +
    "try again|(?:do|fix) the (?:rest|remaining)|(?:make|get) (?:the|it) (?:(?:gate|check|test)s? )?(?:to )?pass(?:ing)?|" +
    String.raw`fix (?:the |that |this )?(?:\w+ )?(?:failures?|failing|failed)|fix (?:it|the (?:gate|check)s?))\b`,
);
/** Terms that say how any work stands, and nothing of which work it is. */
const untellingTerms = onFirstUse(
  () =>
    new Set([
      ...commonTerms(),
      ...names(`${[...GO_AHEAD].join(" ")} complete fix fail failure pass gate check test remaining done make get
    can could should will would i my me our your t m ve was were has have had did does not no but still sorry unable
    what how why there these those them last previous earlier everything nothing started`).map(termOf),
    ]),
);

/** "Continue", in other languages. */
const CARRY_ON_ABROAD =
  nameSet(`continúa continua continuar continuez sigue prosiga weiter weitermachen fortfahren
  verder kontynuuj devam lanjutkan продолжай продолжи продолжить продовжуй 继续 繼續 请继续 続けて 続けてください 계속 계속해`);
const ABOUT_PROGRESS = new Set(
  names(`status progress state stand far remain left leave next step doing happened recap summary summarise summarize
    catch me about yet need should thread plan objective goal time yesterday session tell show give undo revert back
    before more any anything run rerun review verify lint format diff change pr pull request open merge rebase`).map(
    termOf,
  ),
);

export interface TaskSoFar {
  /** The terms of the task's prompts, plans, files and replies. */
  terms: ReadonlySet<string>;
  isTurnOver: boolean;
}

export function startsNewTask(prompt: string, { terms, isTurnOver }: TaskSoFar): boolean {
  const text = opening(prompt);
  if (MARKER.test(text)) return true;
  const words = wordsOf(text);
  if (!isTurnOver || !IMPERATIVES.has(words[0] ?? "") || text.includes("?")) return false;
  if (words.some((word) => BACK_REFERENCES.has(word) || !/^[\w$]+$/.test(word))) return false;
  const own = termsOf(prompt.slice(prompt.toLowerCase().indexOf(words[0] ?? "")));
  return own.size >= FEWEST_OWN_TERMS && ![...own].some((term) => terms.has(term));
}

/** Whether a prompt is about work that has begun, as "finish the rounding" or "fix the failure" is. */
export function saysToGoOn(prompt: string): boolean {
  return CARRY_ON.test(opening(prompt));
}

/** Whether a prompt says "continue", and not with what. */
export function asksToCarryOn(prompt: string): boolean {
  return saysToGoOn(prompt) && tellingTerms(prompt).length === 0;
}

/** Whether a prompt asks for something: it is neither a bare go-ahead nor a mere question. */
export function statesRequirement(prompt: string): boolean {
  return !isQuestion(prompt) && !isGoAhead(prompt) && !asksToCarryOn(prompt);
}

/** Whether a prompt only asks to know something. "Can you…?" is an order. */
export function isQuestion(prompt: string): boolean {
  const text = opening(prompt);
  const asks =
    /^(?:[^.!\n]|\.(?=\w))*[?？]$/.test(text) ||
    /^(?:what|why|how|where|which|who|explain)\b[^\n]*$/.test(text);
  return asks && !/^(?:(?:can|could|would|will) (?:you|we)|(?:how|what) about)\b/.test(text);
}

/** Whether a prompt starts with a bare "continue", whatever it adds after that. */
export function opensWithGoAhead(prompt: string): boolean {
  const [clause = ""] = opening(prompt).split(/[,.;:!\n，。]| (?:and|but) /);
  return asksToCarryOn(clause) || CARRY_ON_ABROAD.has(clause.trim());
}

/** Whether a prompt asks how the work stands, or for a chore that finishes any work, and names nothing else. */
export function asksAboutProgress(prompt: string): boolean {
  const terms = tellingTerms(prompt);
  const refersBack = /\b(?:it|this|that|these|those|them)\b/.test(opening(prompt));
  return terms.every((term) => ABOUT_PROGRESS.has(term) || (refersBack && !isSubjectStem(term)));
}

/** The question that a reply ends on, unless it only offers more. */
export function questionIn(reply: string): string | undefined {
  const last =
    reply
      .trim()
      .slice(-LOOKED_AT)
      .split(/\n|(?<=[.!])\s+/)
      .at(-1) ?? "";
  return /[?？]$/.test(last) && !/\b(?:anything|what) (?:else|next)\b/i.test(last) ? last : undefined;
}

/** The terms that say what a text is about. */
export function termsOf(text: string): Set<string> {
  return new Set(searchTerms(text.slice(0, LOOKED_AT)).filter((term) => !commonTerms().has(term)));
}

/** The terms that tell one piece of work from another. */
export function tellingTerms(text: string): string[] {
  return queryTerms(text.slice(0, LOOKED_AT)).filter((term) => !untellingTerms().has(term));
}

function isGoAhead(prompt: string): boolean {
  return wordsOf(prompt.slice(0, LOOKED_AT).toLowerCase()).every((word) => GO_AHEAD.has(word));
}

/** The start of a prompt in lower case, without courtesies or the quotes that `opencode run` adds. */
function opening(prompt: string): string {
  const text = prompt.trim().slice(0, LOOKED_AT).toLowerCase().replaceAll("’", "'");
  return text.replace(/^"(.*)"$/s, "$1").replace(COURTESY, "");
}
