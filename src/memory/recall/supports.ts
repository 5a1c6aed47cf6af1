// Which summaries, observations, memories and pins follow the thread, and why the others do not.
import type { Context } from "../../core/memory/context.ts";
import { listSome } from "../../core/text.ts";
import type { Recallable, RecallStore } from "../../store/recall-store.ts";
import { missingFiles } from "./freshness.ts";
import { isPlain } from "./query.ts";
import { findMatches, LEAST_LIKENESS, type Match } from "./ranking.ts";
import { standingOf } from "./standing.ts";

const MOST_RELATED = 5;
const MOST_RULES = 5;
const RULES_CONSIDERED = 50;
/** The keys under which retro pins its rules. */
const RULE_KEYS = `rule-${"[0-9a-f]".repeat(8)}`;
/** The share of their terms that makes two notes say the same. */
const SAME_SHARE = 0.8;
const LEAST_NEWS = 2;

export interface Search {
  store: RecallStore;
  worktree: string;
  terms: string[];
  /** What the terms are from, as the user is told. */
  source: string;
  /** The session that asks, and its pipeline. */
  ownSessions: string[];
  wasShown(kind: Recallable["kind"], ref: string): boolean;
}

export interface Support {
  note: Recallable;
  why: string;
}

/** The best first, and rules last. */
export function chooseSupports(search: Search): { supports: Support[]; omitted: Context["omitted"] } {
  const omitted: Context["omitted"] = [];
  const supports: Support[] = [];
  const isKept = ({ kind, ref }: Recallable, objection: string | undefined): boolean => {
    if (objection) omitted.push({ kind, ref, why: objection });
    return !objection;
  };
  const take = (candidates: Support[], most: number): void => {
    const limit = supports.length + most;
    for (const { note, why } of candidates) {
      const twin = supports.find((other) => saySame(note, other.note))?.note;
      const crowded = supports.length < limit ? undefined : `${most} others come before it`;
      if (isKept(note, twin ? `it repeats the ${twin.kind} ${twin.ref}` : crowded))
        supports.push({ note, why });
    }
  };

  const rules = search.store.pinsLike(RULE_KEYS, RULES_CONSIDERED);
  const isRule = ({ kind, ref }: Recallable): boolean =>
    kind === "pin" && rules.some((rule) => rule.ref === ref);
  const fit = findMatches(search.store, search.terms)
    .filter((match) => match.likeness >= LEAST_LIKENESS || !isRule(match.note))
    .filter((match) => isKept(match.note, tooUnlike(match, search) ?? objectionTo(match.note, search)));
  const related = fit.filter(({ note }) => isKept(note, coveredByMemory(note, fit, search)));
  const explained = related.map((match) => ({ ...match, why: `it shares ${sharedBy(match, search)}` }));
  take(byStanding(search.store, explained), MOST_RELATED);

  const otherRules = rules.filter(
    ({ ref }) => !supports.some(({ note }) => note.kind === "pin" && note.ref === ref),
  );
  const why = "it is a rule that retro learnt, for every session";
  take(
    byStanding(
      search.store,
      otherRules.map((note) => ({ note, why, score: 1 })),
    ),
    MOST_RULES,
  );
  const isTaken = ({ kind, ref }: Context["omitted"][number]): boolean =>
    supports.some(({ note }) => note.kind === kind && note.ref === ref);
  return { supports, omitted: omitted.filter((each) => !isTaken(each)) };
}

function byStanding(store: RecallStore, scored: (Support & { score: number })[]): Support[] {
  const standings = store.effects(scored.map(({ note }) => note)).map(standingOf);
  return scored
    .map(({ note, why, score }, index) => {
      const standing = standings[index] ?? 1;
      return {
        note,
        score: score * standing,
        why: standing < 1 ? `${why}; it ranks lower, as it has hurt` : why,
      };
    })
    .sort((a, b) => b.score - a.score);
}

function tooUnlike(match: Match, search: Search): string | undefined {
  return match.likeness < LEAST_LIKENESS ? `it shares only ${sharedBy(match, search)}` : undefined;
}

function sharedBy({ shared }: Match, { source }: Search): string {
  return `${listSome(shared, 6)} with ${source}`;
}

function objectionTo(note: Recallable, { store, worktree, ownSessions }: Search): string | undefined {
  if (ownSessions.some((id) => id === note.sessionId || id === note.rootId)) return "it is from this session";
  if (note.files.length > 0 && missingFiles(worktree, note.files).length === note.files.length) {
    return `its files are gone: ${listSome(note.files, 3)}`;
  }
  if (note.kind !== "summary") return undefined;
  const goal = new Set(note.keyTerms.split(" "));
  const news = new Set(note.textTerms.split(" ").filter((term) => !goal.has(term) && !isPlain(term)));
  if (news.size < LEAST_NEWS) return "it says next to nothing beyond its goal";
  if (store.isLive(note.ref)) return "its session is still at work";
  return store.isDropped(note.ref) ? "its thread was dropped" : undefined;
}

function coveredByMemory({ kind, ref }: Recallable, matches: Match[], search: Search): string | undefined {
  if (kind !== "observation") return undefined;
  const memory = search.store
    .memoriesOf(ref)
    .find((id) => search.wasShown("memory", id) || matches.some(({ note }) => note.ref === id));
  return memory && `the memory ${memory} stands for it`;
}

function saySame(a: Recallable, b: Recallable): boolean {
  const [first, second] = [wordingOf(a), wordingOf(b)];
  const common = [...first].filter((term) => second.has(term)).length;
  return common >= SAME_SHARE * (first.size + second.size - common);
}

function wordingOf({ keyTerms, textTerms }: Recallable): Set<string> {
  return new Set(`${keyTerms} ${textTerms}`.trim().split(" "));
}
