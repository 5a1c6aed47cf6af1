// A Work Thread, and what work adds to it. Each rule returns the next thread; the store raises its version.
import { changesNothing, type Plan } from "../../intents/plan.ts";
import type { GateResult } from "../../store/record.ts";
import { CREATED_BY_USER, isOpen, moveTo } from "./states.ts";
import { amendSteps } from "./steps.ts";
import { excerptOfOutput, isSameText, lineOf } from "./text.ts";
import type { Authorship, Thread, ThreadLocation } from "./thread-schema.ts";

export { dormantIfEmpty } from "./states.ts";
export type { Authorship, Thread, ThreadLocation, ThreadState } from "./thread-schema.ts";

const MOST_ENTRIES = 30;
/** The requirements that a thread keeps for good. It has room for one more, the latest. */
export const MOST_REQUIREMENTS = MOST_ENTRIES - 1;
/** How much of a plan's summary a decision quotes. */
export const QUOTED_PLAN_LENGTH = 200;
const MOST_LINKS = 100;
const MOST_FILES = 200;
const OUTPUT_LENGTH = 400;
const NOTE_LENGTH = 1000;

type Entry = Thread["decisions"][number];

export function newThread(
  start: ThreadLocation & { id: string; objective: string; now: number; byUser?: boolean },
): Thread {
  const { id, objective, branch, worktree, now, byUser } = start;
  return {
    id,
    version: 1,
    state: "active",
    objective: lineOf(objective),
    approach: null,
    requirements: [],
    steps: [],
    verification: null,
    decisions: [],
    failures: [],
    evidence: [],
    transitions: [{ from: null, to: "active", reason: byUser ? CREATED_BY_USER : "work began", at: now }],
    checkpoints: [],
    handoffs: [],
    files: [],
    rounds: [],
    branch,
    worktree,
    sessions: [],
    intents: [],
    resumedAt: null,
    createdAt: now,
    updatedAt: now,
  };
}

/** The thread once a plan takes it up. A completed or dropped one is left as it is: only the user opens one again. */
export function withPlan(
  thread: Thread,
  plan: Plan,
  by: Authorship & ThreadLocation & { intentId?: string | undefined },
): Thread {
  if (!isOpen(thread)) return thread;
  const joined: Thread = {
    ...moveTo(thread, "active", "a plan took it up", by.now),
    branch: by.branch,
    worktree: by.worktree,
    sessions: withLatest(thread.sessions, by.sessionId ? [by.sessionId] : [], MOST_LINKS),
    intents: withLatest(thread.intents, by.intentId ? [by.intentId] : [], MOST_LINKS),
  };
  // "Run the tests" is no new approach, and does not replace the steps that are left.
  if (changesNothing(plan) && (thread.approach !== null || thread.steps.length > 0)) return joined;
  const approach = lineOf(plan.summary);
  const planned = { ...joined, approach, steps: amendSteps(thread.steps, plan.steps), verification: null };
  if (thread.approach === null || isSameText(thread.approach, approach)) return planned;
  return withDecision(
    planned,
    `The plan changed from "${lineOf(thread.approach, QUOTED_PLAN_LENGTH)}" to "${lineOf(approach, QUOTED_PLAN_LENGTH)}"`,
    by,
  );
}

/** Adds a requirement. When there are too many, the first stay, as they set the task. */
export function withRequirement(thread: Thread, written: string): Thread {
  const text = lineOf(written);
  if (!text || [thread.objective, ...thread.requirements].some((known) => isSameText(known, text)))
    return thread;
  return { ...thread, requirements: [...thread.requirements.slice(0, MOST_REQUIREMENTS), text] };
}

export function withDecision(thread: Thread, text: string, by: Authorship): Thread {
  return { ...thread, decisions: withEntry(thread.decisions, entryOf(lineOf(text), by)) };
}

export function withFailure(thread: Thread, text: string, by: Authorship): Thread {
  const failure = { ...entryOf(lineOf(text), by), gate: null, resolvedAt: null };
  return { ...thread, failures: withEntry(thread.failures, failure) };
}

/**
 * Adds a gate's result. A gate has one failure, its latest, which a pass resolves. One that could not run says
 * nothing of the work.
 */
export function withEvidence(
  thread: Thread,
  result: Omit<GateResult, "durationMs"> & { tree: string | null },
  by: Authorship,
): Thread {
  const { outcome, exitCode, tree } = result;
  const command = lineOf(result.command);
  const output = excerptOfOutput(result.output, OUTPUT_LENGTH);
  const isReplaced = (old: Thread["evidence"][number]): boolean =>
    old.command === command && old.tree === tree && (outcome !== "broken" || old.outcome === "broken");
  const evidence = [
    ...thread.evidence.filter((old) => !isReplaced(old)),
    { command, outcome, exitCode, tree, output, sessionId: by.sessionId ?? null, at: by.now },
  ].slice(-MOST_ENTRIES);
  if (outcome === "broken") return { ...thread, evidence };
  if (outcome === "passed") {
    const failures = thread.failures.map((failure) =>
      failure.gate === command ? { ...failure, resolvedAt: failure.resolvedAt ?? by.now } : failure,
    );
    return { ...thread, evidence, failures };
  }
  const text = `\`${lineOf(command, 200)}\` exited ${exitCode}${output && `: ${output}`}`;
  const others = thread.failures.filter(({ gate }) => gate !== command);
  return {
    ...thread,
    evidence,
    failures: withEntry(others, { ...entryOf(text, by), gate: command, resolvedAt: null }),
  };
}

export function withFiles(thread: Thread, paths: string[]): Thread {
  const added = paths.filter((path) => !thread.files.includes(path));
  return added.length === 0 ? thread : { ...thread, files: withLatest(thread.files, added, MOST_FILES) };
}

export function withCheckpoint(
  thread: Thread,
  { note, commit, tree }: { note: string; commit: string | null; tree: string | null },
  by: Authorship,
): Thread {
  const checkpoint = { ...entryOf(lineOf(note, NOTE_LENGTH), by), commit, tree };
  return { ...thread, checkpoints: withinLimit([...thread.checkpoints, checkpoint]) };
}

export function withHandoff(thread: Thread, text: string, by: Authorship): Thread {
  return {
    ...thread,
    handoffs: withinLimit([...thread.handoffs, entryOf(lineOf(text, NOTE_LENGTH), by)]),
  };
}

export function unresolvedFailures({ failures }: Thread): Thread["failures"] {
  return failures.filter(({ resolvedAt }) => resolvedAt === null);
}

function entryOf(text: string, { sessionId, now }: Authorship): Entry {
  return { text, sessionId: sessionId ?? null, at: now };
}

/** Appends an entry. Saying a thing again only makes it the latest. */
function withEntry<T extends Entry>(entries: T[], entry: T): T[] {
  if (!entry.text) return entries;
  return withinLimit([...entries.filter(({ text }) => !isSameText(text, entry.text)), entry]);
}

/** The latest entries of sessions, and all of the user's own, which are written down nowhere else. */
function withinLimit<T extends Entry>(entries: T[]): T[] {
  const oldest = entries.filter(({ sessionId }) => sessionId !== null).slice(0, -MOST_ENTRIES);
  return entries.filter((entry) => !oldest.includes(entry));
}

function withLatest(known: string[], added: string[], most: number): string[] {
  return [...known.filter((each) => !added.includes(each)), ...new Set(added)].slice(-most);
}
