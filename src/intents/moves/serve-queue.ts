// Serves the queue: grants or refuses what can be, and explains every other wait.
import { isDeepStrictEqual } from "node:util";
import { shortId, unique } from "../../core/text.ts";
import { editedPath } from "../change.ts";
import { type HeldIntent, handoffOf, type Intent, isHeld, isUnmerged } from "../intent.ts";
import { enqueue, grant, refuse } from "../intent-states.ts";
import type { Conflict, Handoff } from "../verdict.ts";
import {
  describeConflict,
  dropTakenClaims,
  noticesFor,
  removedFrom,
  workedHere,
} from "../verdicts/conflicts.ts";
import { needsUser } from "../verdicts/discard-rules.ts";
import { type QueueEntry, surveyQueue } from "../verdicts/queue.ts";
import { baseInTheWay, canTakeIn } from "../verdicts/taking-in.ts";
import type { IntentSet, LogEvent } from "./intent-set.ts";
import { dropEndedConflicts } from "./known-conflicts.ts";

/** The intent whose request has only just been made, or made again. */
export interface Requester {
  id: string;
  mayWait: boolean;
}

/**
 * Answers every request that can be answered, one at a time, as each answer changes the rest. It looks only where
 * something has changed, so a move that changes what a verdict depends on must end with this.
 */
export function serveQueue(intents: IntentSet, requester?: Requester): void {
  for (;;) {
    dropEndedConflicts(intents);
    const queue = surveyQueue(intents.index, intents.unserved);
    if (queue.some((entry) => answer(intents, entry, requester))) continue;
    for (const { waiter, blocking } of queue) explainHold(intents, waiter, blocking.map(describeConflict));
    intents.unserved.clear();
    return;
  }
}

export function grantRequest(intents: IntentSet, held: HeldIntent, logEvent?: LogEvent): void {
  const granted = grant(isUnmerged(held) ? dropTakenClaims(held, intents.index) : held);
  const isUncontested = held.request.change && held.request.claims.length === 0;
  intents.put(
    isUncontested ? granted : { ...granted, notices: noticesFor(granted, held.request, intents.index) },
    logEvent,
  );
}

/** Adds handoffs. A later one about the same ending takes the earlier one's place. */
export function withHandoffs(intent: HeldIntent, handoffs: Handoff[]): HeldIntent {
  const earlier = intent.handoffs.filter(({ id }) => !handoffs.some((handoff) => handoff.id === id));
  return { ...intent, handoffs: [...earlier, ...handoffs] };
}

/** A log event whose message is `lead`, followed by each conflict's evidence. */
export function conflictsEvent(
  event: LogEvent["event"],
  actor: LogEvent["actor"],
  lead: string,
  conflicts: Conflict[],
): LogEvent {
  const reasons = conflicts.map(({ intent, evidence }) => `${shortId(intent)} ${evidence}`).join("; ");
  return { event, actor, message: `${lead} ${reasons}`, detail: { blocked_by: otherIds(conflicts) } };
}

/** Grants or refuses one request, if it can be. Returns whether it did. */
function answer(intents: IntentSet, entry: QueueEntry, requester: Requester | undefined): boolean {
  const { waiter, blocking, deadlocked } = entry;
  const isAsking = waiter.id === requester?.id;
  if (blocking.length === 0) {
    if (baseInTheWay(waiter)) return false;
    // Files may have changed since a tool call was judged, so it keeps its place until it asks again.
    if (waiter.request.change && !isAsking) return false;
    grantEntry(intents, entry);
    return true;
  }
  if (blocking.some((conflict) => makeWayForMender(intents, conflict.other, waiter))) return true;
  // Its sync is no wait, and will show it what has been removed.
  if (waiter.syncs && !deadlocked && blocking.every(canTakeIn)) return false;
  if (!waiter.syncs && askForNewPlan(intents, entry)) return true;
  if (isAsking && waiter.request.change?.isUnattended && blocking.some(needsUser)) {
    const conflicts = blocking.filter(needsUser).map(describeConflict);
    const refused = refuse(waiter, { verdict: "refuse", cause: "discard", conflicts });
    intents.put(
      refused,
      conflictsEvent("refuse", "master", "has no user to ask, and the unmerged", conflicts),
    );
    return true;
  }
  if (!deadlocked && !(isAsking && !requester.mayWait)) return false;

  const conflicts = blocking.map(describeConflict);
  const lead = deadlocked ? "waiting would deadlock, as" : "will not wait, and";
  const refused = refuse(waiter, {
    verdict: "refuse",
    cause: deadlocked ? "deadlock" : "overlap",
    conflicts,
  });
  intents.put(refused, conflictsEvent("refuse", "master", lead, conflicts));
  return true;
}

/**
 * Puts `other` back in the queue behind a waiter that has come to mend the work that it is stacked on, if it has
 * changed nothing and waits for the base branch. It may be unable to take that in until the work is mended.
 */
function makeWayForMender(intents: IntentSet, other: Intent, mender: HeldIntent): boolean {
  if (!isHeld(other) || other.hasChanges || !baseInTheWay(other)) return false;
  const parents = other.handoffs.flatMap(({ intent, isInTree }) => (isInTree && intents.find(intent)) || []);
  if (!parents.some((parent) => isUnmerged(parent) && workedHere(parent, mender))) return false;
  const { plan, claims, gists } = other;
  const ungranted = { ...other, request: null, claims: [], gists: [] };
  intents.put(enqueue(ungranted, { plan, claims, gists }, mender.request.ticket + 1, intents.now), {
    event: "hold",
    actor: "master",
    message: `makes way for ${shortId(mender.id)}, which works on the branch that it is stacked on`,
  });
  return true;
}

function grantEntry(intents: IntentSet, { waiter, passed }: QueueEntry): void {
  const { change, since } = waiter.request;
  const unheard = passed
    .map(({ other }) => handoffOf(other))
    .filter(({ id }) => !waiter.handoffs.some((handoff) => handoff.id === id));
  // Should the other take its work up again, these files conflict whatever either does next.
  const waivers = passed.flatMap(({ other, overlaps }) =>
    overlaps.filter(({ cause }) => editedPath(cause)).map(({ cause }) => ({ intent: other.id, cause })),
  );
  const logEvent: LogEvent | undefined =
    passed.length > 0
      ? conflictsEvent("continue", "master", "continues, though the unmerged", passed.map(describeConflict))
      : !change || since < intents.now
        ? { event: "continue", actor: "master", message: "nothing is in its way" }
        : undefined;
  grantRequest(
    intents,
    { ...withHandoffs(waiter, unheard), waivers: [...waiter.waivers, ...waivers] },
    logEvent,
  );
}

/**
 * Refuses a plan that needs what finished work has removed, but only once. If it still needs that, it waits.
 */
function askForNewPlan(intents: IntentSet, { waiter, blocking }: QueueEntry): boolean {
  const handoffs = blocking.flatMap((conflict): Handoff[] => {
    const removed = removedFrom(waiter, conflict);
    if (removed.length === 0) return [];
    const handoff = { ...handoffOf(conflict.other), removed };
    const earlier = waiter.handoffs.find(({ id }) => id === handoff.id);
    return earlier?.removed.length ? [] : [{ ...handoff, waitedFor: earlier?.waitedFor ?? false }];
  });
  if (handoffs.length === 0) return false;
  const conflicts = blocking.filter(({ against }) => against === "unmerged").map(describeConflict);
  const refused = refuse(withHandoffs(waiter, handoffs), {
    verdict: "refuse",
    cause: "removed",
    conflicts,
    handoffs,
  });
  intents.put(refused, conflictsEvent("refuse", "master", "needs a new plan, as the unmerged", conflicts));
  return true;
}

function explainHold(intents: IntentSet, waiter: HeldIntent, conflicts: Conflict[]): void {
  const before = waiter.request.conflicts;
  if (isSame(before, conflicts)) return;
  const isNewWait = conflicts.length > 0 && !isDeepStrictEqual(otherIds(before), otherIds(conflicts));
  const logEvent = isNewWait ? conflictsEvent("hold", "master", "waits, as", conflicts) : undefined;
  const atWork = conflicts.filter(({ activity }) => activity === "working");
  const waitedFor = unique([...waiter.request.waitedFor, ...otherIds(atWork)]);
  intents.put({ ...waiter, request: { ...waiter.request, conflicts, waitedFor } }, logEvent);
}

function otherIds(conflicts: Conflict[]): string[] {
  return conflicts.map(({ intent }) => intent);
}

/**
 * Whether two lists of conflicts are equal. This runs for every waiter after every move, where
 * `isDeepStrictEqual` is too slow; a conflict is flat.
 */
function isSame(before: Conflict[], after: Conflict[]): boolean {
  const isSameAt = (conflict: Conflict, index: number): boolean => {
    const other = after[index] as Conflict;
    const keys = Object.keys(conflict) as (keyof Conflict)[];
    return keys.length === Object.keys(other).length && keys.every((key) => conflict[key] === other[key]);
  };
  return before.length === after.length && before.every(isSameAt);
}
