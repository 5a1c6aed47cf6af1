// A plan's prose as terms to look up.

import { unique } from "../../core/text.ts";
import type { Plan } from "../../intents/plan.ts";
import type { FileRole } from "../indexing/file-roles.ts";
import { NEARBY } from "../nearby-pairs.ts";
import { addPairs, exactTerm, identifiersIn, nameKey, stemsIn, type TermId, termId } from "../terms.ts";
import { isAction } from "./plain-words.ts";

/** Some of a plan's text, with its terms. No list holds a term twice. */
export interface Passage {
  text: string;
  stems: string[];
  /** Identifiers as they are spelled. */
  spellings: string[];
  /** Runs of words that could be one identifier. */
  phrases: string[];
  /** Stems that are next to each other, and those that are a few words apart at most. */
  pairs: TermId[];
  nearbyPairs: TermId[];
}

export interface PlanQuery {
  summary: Passage;
  /** The summary and the steps. */
  all: Passage;
  /** The kind of file that the work is for. */
  aim: FileRole;
}

/** A conventional commit's type, which says nothing of the subject. Its scope does, and is kept. */
const COMMIT_TYPE =
  /^(?:feat|fix|perf|refactor|chore|style|build|ci|docs|tests?|revert)(?=(?:\(.{0,60}\))?!?:)/i;
const LINK = /\bhttps?:\/\/\S+/g;
const MAX_CHARACTERS = 6000;

const VERB_AND_ADJECTIVES = String.raw`^(?:add|write|fix|update|improve|extend|remove|rewrite) (?:(?!(?:to|in|for|of|with|when|from|on|and)\b)[\w-]+ ){0,3}`;
const END_OF_OBJECT = String.raw`(?=$|[.,:]| (?:for|of|on|to|in|about|that|with|covering)\b)`;
const AIMS: [FileRole, RegExp][] = [
  [
    "test",
    new RegExp(
      `^tests?[:(]|^test (?:the|that) |${VERB_AND_ADJECTIVES}(?:tests?|test (?:cases?|coverage))${END_OF_OBJECT}`,
      "i",
    ),
  ],
  [
    "docs",
    new RegExp(
      String.raw`^docs?[:(]|^document |\bthe (?:docs|readme|documentation)\b|${VERB_AND_ADJECTIVES}(?:docs|documentation|readme|guide|changelog(?: entry)?)${END_OF_OBJECT}`,
      "i",
    ),
  ],
];

export function planQueryOf({ summary, steps }: Pick<Plan, "summary" | "steps">): PlanQuery {
  const [aim = "source"] = AIMS.find(([, pattern]) => pattern.test(summary)) ?? [];
  return { summary: passageOf([summary]), all: passageOf([summary, ...steps]), aim };
}

export function proseOf(lines: string[]): string {
  return lines
    .map((line) => line.replace(COMMIT_TYPE, "").replace(LINK, ""))
    .join("\n")
    .slice(0, MAX_CHARACTERS);
}

export function subjectStems(text: string): string[] {
  return stemsIn(text).filter((stem) => !isAction(stem));
}

function passageOf(lines: string[]): Passage {
  const text = proseOf(lines);
  const clauses = text.split(/[\n,;]|\. /);
  const identifiers = unique(identifiersIn(text)).filter((identifier) => subjectStems(identifier).length > 0);
  const runs = clauses.flatMap((clause) => runsOf(nameKey(clause).split(" ")));
  const clauseStems = clauses.map((clause) => subjectStems(clause).map(termId));
  const pairsWithin = (reach: number): TermId[] =>
    unique(clauseStems.flatMap((stems) => addPairs(stems, reach, [])));
  return {
    text,
    stems: unique(subjectStems(text)),
    spellings: identifiers.map(exactTerm),
    phrases: unique([...identifiers.map(nameKey).filter((key) => key.includes(" ")), ...runs]),
    pairs: pairsWithin(1),
    nearbyPairs: pairsWithin(NEARBY),
  };
}

function runsOf(words: string[]): string[] {
  return [2, 3].flatMap((length) =>
    words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(" ")),
  );
}
