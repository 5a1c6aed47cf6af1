// Concepts that are only planned, so that two plans can overlap in one before it exists.

import { unique } from "../../core/text.ts";
import type { Claim } from "../../intents/claim.ts";
import type { Plan } from "../../intents/plan.ts";
import type { Gist } from "../../intents/verdicts/gist.ts";
import { isStopWord, nameKey, wordsIn } from "../terms.ts";
import type { SourceTree } from "./source-tree.ts";

const TYPE_NAME = /^\p{Lu}[\p{L}\p{N}]*\p{Ll}[\p{L}\p{N}]*$/u;
const INTRODUCTION =
  /(?<!\b(?:not|never|n't) )\b(?:add|create|implement|introduce|build|write|extract)(?:s|ing)? ([\p{L} -]{3,60})/giu;
const TESTS_OR_DOCS = /^(?:tests?|docs?|documentation)$/;

export function plannedConceptsOf(
  plan: Plan,
  changes: Claim[],
  tree: SourceTree,
): Pick<Gist, "newTypes" | "newThings"> {
  const isNewType = (symbol: string): boolean => isTypeName(symbol) && tree.sitesOf(symbol).length === 0;
  const newTypes = unique(changes.flatMap(({ symbol }) => symbol ?? [])).filter(isNewType);
  const objects = [plan.summary, ...plan.steps].flatMap((line) => [...line.matchAll(INTRODUCTION)]);
  return {
    newTypes: newTypes.map((name) => [name, nameKey(name)]),
    newThings: unique(objects.flatMap(([, object = ""]) => nounPhraseIn(object))),
  };
}

/** Whether a claim's type is only defined in other files, which may have changed since they were indexed. */
export function isTypeOfOtherFiles({ path = "", symbol = "" }: Claim, tree: SourceTree): boolean {
  return isTypeName(symbol) && !tree.defines(path, symbol) && tree.index.sitesNamedLike(symbol).length > 0;
}

function isTypeName(symbol: string): boolean {
  return TYPE_NAME.test(symbol) && wordsIn(symbol).length > 1;
}

/** The key of the noun phrase that opens `object`: "simple rate limiter" in "a simple rate limiter for logins". */
function nounPhraseIn(object: string): string[] {
  const words = object
    .toLowerCase()
    .trim()
    .replace(/^(?:an?|the) /, "")
    .split(" ");
  const end = words.findIndex(isStopWord);
  const phrase = end === -1 ? words : words.slice(0, end);
  const key = nameKey(phrase.join(" "));
  return key.includes(" ") && !phrase.some((word) => TESTS_OR_DOCS.test(word)) ? [key] : [];
}
