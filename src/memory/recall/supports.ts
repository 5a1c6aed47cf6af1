// Which summaries, observations, memories and pins follow the thread, and why the others do not.

import { countShared, listSome, shortId, truncate } from "../../core/text.ts";
import type { Recallable, RecallStore } from "../sqlite/recall-store.ts";
import type { Context } from "./context-items.ts";
import { LEAST_LIKENESS, leastLikenessFor } from "./familiarity.ts";
import { missingFiles } from "./freshness.ts";
import { findMatches, type Match } from "./matching.ts";
import { harmlessLine } from "./notes-block.ts";
import { isPlain, queryOf, type RecallQuery } from "./query.ts";
import { effectWeightOf, rank, type Scored } from "./ranking.ts";
import { isRuleKey } from "./rule-key.ts";

const MOST_RELATED = 5;
const MOST_RULES = 5;
const PINS_CONSIDERED = 100;
const NEAR_SHARE = 0.3;
const RULE = "It is a rule that retro learnt, for every session.";
const UNDONE = "The work that it tells of has been undone.";
/** The share of their terms that makes two notes say the same. */
const SAME_SHARE = 0.8;
const LEAST_NEW_TERMS = 2;
const ONLY_REDACTED = /^["'\s]*(?:\[REDACTED[^\]]*\]["'\s]*)+$/;
/** A thread may cut a session's last words short, so they are known by this much of their start. */
const OPENING_LENGTH = 200;

export interface SupportSearch {
  store: RecallStore;
  worktree: string;
  query: RecallQuery;
  /** The words that it was made from, in their order. */
  queryText: string;
  /** What the query is from, as the user is told. */
  source: string;
  /** The prompt's own terms, if the query is another. They may still name a pin. */
  replacedPrompt: RecallQuery | undefined;
  /** What is said of the thread that leads, if any does. */
  threadText: string;
  /** The session that asks, and its pipeline. */
  ownSessions: string[];
  wasShown(kind: Recallable["kind"], ref: string): boolean;
}

export interface SupportingNote {
  note: Recallable;
  why: string;
}

/** Records why a note is left out, if it is, and returns whether it stays. */
type NoteFilter = (note: Recallable, reason: string | undefined) => boolean;

/** The notes to send, best first and rules last, and the reasons for those left out. */
export function chooseSupports(search: SupportSearch): {
  supports: SupportingNote[];
  omitted: Context["omitted"];
} {
  const omissions = new Map<number, Context["omitted"][number]>();
  const passes: NoteFilter = ({ id, kind, ref }, why) => {
    if (why) omissions.set(id, { kind, ref, why });
    else omissions.delete(id);
    return !why;
  };
  const supports: SupportingNote[] = [];
  const take = (offered: SupportingNote[], most: number): void => {
    const limit = supports.length + most;
    for (const support of offered) {
      if (supports.some(({ note }) => note.id === support.note.id)) continue;
      const duplicate = supports.find(({ note }) => sayTheSame(note, support.note))?.note;
      const crowded = supports.length < limit ? undefined : `${most} others come before it.`;
      if (
        passes(
          support.note,
          duplicate ? `It repeats the ${duplicate.kind} "${truncate(duplicate.key, 40)}".` : crowded,
        )
      )
        supports.push(support);
    }
  };
  const pins = search.store.pins(PINS_CONSIDERED);
  const matching = inOrder(search.store, related(search, pins, passes));
  take([...namedByPrompt(search, pins, passes), ...matching], MOST_RELATED);
  const rules = search.store
    .rules(PINS_CONSIDERED)
    .filter(({ ref }) => isRuleKey(ref))
    .map((note) => ({ note, why: RULE, score: 1 }));
  take(inOrder(search.store, rules), MOST_RULES);
  return { supports, omitted: [...omissions.values()] };
}

function related(search: SupportSearch, pins: Recallable[], passes: NoteFilter): (SupportingNote & Scored)[] {
  const findings = findMatches(search.store, search.query, pins);
  const fit = findings.matches.filter(({ note }) => passes(note, reasonToOmit(note, search)));
  const least = leastLikenessFor(search.query, search.queryText, { ...findings, matches: fit });
  const best = fit.find(({ likeness }) => likeness >= least);
  const isSure = (match: Match): boolean =>
    match === best || match.likeness >= Math.max(least, LEAST_LIKENESS.usual);
  // Once the subject is known to be here, less is asked of further notes on the code.
  const isNear = ({ note, score }: Match): boolean =>
    best !== undefined && score >= NEAR_SHARE * best.score && note.files.length > 0;
  const alike = fit.filter((match) => {
    const isRelated = isSure(match) || isNear(match) || isNamed(match);
    return passes(match.note, isRelated ? undefined : `It shares only ${sharedBy(match, search)}.`);
  });
  return alike
    .filter(({ note }) => passes(note, coveredByMemory(note, alike, search)))
    .map((match) => ({ ...match, why: `It shares ${sharedBy(match, search)}.` }));
}

function namedByPrompt(search: SupportSearch, pins: Recallable[], passes: NoteFilter): SupportingNote[] {
  if (!search.replacedPrompt) return [];
  return findMatches(search.store, search.replacedPrompt, pins)
    .matches.filter((match) => isNamed(match) && passes(match.note, reasonToOmit(match.note, search)))
    .map((match) => ({ note: match.note, why: `It shares ${listSome(match.shared, 6)} with the prompt.` }));
}

/**
 * Whether the query names a pin. Its key is the user's own name for its subject, so half of it is enough: `test_cmd`
 * for "run the tests".
 */
function isNamed({ note, shared }: Match): boolean {
  if (note.kind !== "pin" || isRuleKey(note.ref)) return false;
  const key = [...queryOf(note.key.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")).keys()];
  return key.length > 0 && 2 * key.filter((term) => shared.includes(term)).length >= key.length;
}

function inOrder(store: RecallStore, offered: (SupportingNote & Scored)[]): SupportingNote[] {
  const effectWeights = store.effects(offered.map(({ note }) => note)).map(effectWeightOf);
  return rank(offered.map((each, index) => ({ ...each, effectWeight: effectWeights[index] ?? 1 }))).map(
    ({ note, why, effectWeight }) => ({
      note,
      why: effectWeight < 1 ? `${why} It ranks lower, as it has hurt.` : why,
    }),
  );
}

function sharedBy({ shared }: Match, { source }: SupportSearch): string {
  return `${listSome(shared, 6)} with ${source}`;
}

function reasonToOmit(
  note: Recallable,
  { store, worktree, ownSessions, threadText }: SupportSearch,
): string | undefined {
  if (ownSessions.some((id) => id === note.sessionId || id === note.rootId))
    return "It is from this session.";
  if (note.files.length > 0 && missingFiles(worktree, note.files).length === note.files.length) {
    return `Its files are gone: ${listSome(note.files, 3)}.`;
  }
  if (note.kind === "pin" && ONLY_REDACTED.test(note.text))
    return "Its value was a secret, and was not kept.";
  if (note.kind === "pin") return undefined;
  if (note.kind !== "summary") return store.citesUndoneWork(note.ref) ? UNDONE : undefined;
  const goal = new Set(note.keyTerms.split(" "));
  const newTerms = new Set(note.textTerms.split(" ").filter((term) => !goal.has(term) && !isPlain(term)));
  if (newTerms.size < LEAST_NEW_TERMS) return "It says next to nothing beyond its goal.";
  const session = note.sessionId ?? note.ref;
  if (store.isLive(session)) return "Its session is still at work.";
  if (threadText.includes(`: ${harmlessLine(note.text).slice(0, OPENING_LENGTH)}`))
    return "The thread has these words already.";
  if (store.isUndone(session, note.text)) return UNDONE;
  if (store.isReplay(session)) return "It is from a replay, whose work does not land.";
  return store.isDropped(session) ? "Its thread was dropped." : undefined;
}

function coveredByMemory(
  { kind, ref }: Recallable,
  matches: Match[],
  search: SupportSearch,
): string | undefined {
  if (kind !== "observation") return undefined;
  const memory = search.store
    .memoriesOf(ref)
    .find((id) => search.wasShown("memory", id) || matches.some(({ note }) => note.ref === id));
  return memory && `The memory ${shortId(memory)} stands for it.`;
}

function sayTheSame(a: Recallable, b: Recallable): boolean {
  const [first, second] = [wordingOf(a), wordingOf(b)];
  const common = countShared(first, second);
  return common >= SAME_SHARE * (first.size + second.size - common);
}

function wordingOf({ keyTerms, textTerms }: Recallable): Set<string> {
  return new Set(`${keyTerms} ${textTerms}`.trim().split(" "));
}
