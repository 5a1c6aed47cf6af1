// What a held intent lacks, and the moves that say that a sync has brought it, or has been taken back.
import { type HeldIntent, handoffOf, isHeld } from "../intent.ts";
import type { Handoff, Lacking } from "../verdict.ts";
import { removedFrom } from "../verdicts/conflicts.ts";
import { isOverdueSync } from "../verdicts/overdue-syncs.ts";
import { blockingOf } from "../verdicts/queue.ts";
import { baseInTheWay, canTakeIn, restingVersion } from "../verdicts/taking-in.ts";
import type { IntentSet } from "./intent-set.ts";
import { narrowConflicts } from "./known-conflicts.ts";
import type { MoveParams } from "./schemas.ts";
import { serveQueue, withHandoffs } from "./serve-queue.ts";

const MOST_TAKEN_IN = 200;

/** What a sync would have to bring for the hold to end. Nothing if it also waits for something that none can. */
export function lackedBy(intents: IntentSet, waiter: HeldIntent): Lacking | undefined {
  const { conflicts } = waiter.request;
  if (conflicts.some(({ activity }) => activity === "working" || activity === "queued")) return undefined;
  const blocking = blockingOf(waiter, intents.index);
  const base = baseInTheWay(waiter) ?? null;
  if (blocking.length > 0 ? !(waiter.syncs && blocking.every(canTakeIn)) : !base) return undefined;
  return {
    work: blocking.map(({ other }) => ({ intent: other.id, version: restingVersion(other) ?? "" })),
    base,
    ...(blocking.some(({ overlaps }) => overlaps.some(isOverdueSync)) && { isOverdue: true }),
  };
}

/** Lets a held intent do without the overdue syncs that it waits for, until that work has changed again. */
export function forgoSync(intents: IntentSet, id: string): void {
  const waiter = intents.find(id);
  if (!waiter || !isHeld(waiter)) return;
  const waivers = blockingOf(waiter, intents.index).flatMap(({ other, overlaps }) =>
    overlaps.filter(isOverdueSync).map(({ cause }) => ({ intent: other.id, cause })),
  );
  intents.put({ ...waiter, waivers: [...waiter.waivers, ...waivers] });
  serveQueue(intents);
}

/** Records that these versions are in a held intent's tree. It is handed each piece of work that has come in. */
export function noteTakenIn(
  intents: IntentSet,
  { intent: id, versions, commit, hasChanged }: MoveParams<"tookIn">,
): void {
  const waiter = intents.find(id);
  if (!waiter || !isHeld(waiter)) return;
  const blocking = blockingOf(waiter, intents.index);
  const handoffs = blocking.flatMap((conflict): Handoff[] => {
    const version = restingVersion(conflict.other) ?? "";
    const earlier = waiter.handoffs.filter(({ intent }) => intent === conflict.other.id);
    const isOldNews = !hasChanged && earlier.some(({ isInTree }) => isInTree);
    if (!versions.includes(version) || isOldNews) return [];
    const waitedFor =
      waiter.request.waitedFor.includes(conflict.other.id) ||
      earlier.some((handoff) => handoff.id === version && handoff.waitedFor);
    const removed = removedFrom(waiter, conflict);
    return [{ ...handoffOf(conflict.other), id: version, waitedFor, removed, isInTree: true }];
  });
  intents.put({
    ...withHandoffs(waiter, handoffs),
    takenIn: [...waiter.takenIn, ...versions.map((version) => ({ version, commit }))].slice(-MOST_TAKEN_IN),
  });
  for (const { other } of blocking)
    if (versions.includes(restingVersion(other) ?? ""))
      narrowConflicts(intents, { intent: id, other: other.id, files: [] });
  serveQueue(intents);
}

/** Forgets the versions that came with these commits, so that the next collision with that work counts again. */
export function noteTakenBack(intents: IntentSet, { intent: id, commits }: MoveParams<"tookBack">): void {
  const intent = intents.find(id);
  if (!intent) return;
  const lost = intent.takenIn.filter(({ commit }) => commit !== null && commits.includes(commit));
  intents.put({
    ...intent,
    takenIn: intent.takenIn.filter((each) => !lost.includes(each)),
    handoffs: intent.handoffs.map((handoff) =>
      lost.some(({ version }) => version === handoff.id) ? { ...handoff, isInTree: false } : handoff,
    ),
  });
  serveQueue(intents);
}
