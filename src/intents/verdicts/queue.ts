// Who waits for whom. A request is granted whole or not at all, in arrival order among those that conflict,
// with amendments ahead of new sessions.
import { memoizeByObject } from "../../core/memoize-by-object.ts";
import type { IntentLookup } from "../index/intent-index.ts";
import { HELD, inSession, mayBeBlockedBy, mayBlock, naming } from "../index/keys.ts";
import { type HeldIntent, type Intent, isGranted, isHeld } from "../intent.ts";
import { partiesWaitingFor, partyOf } from "../subagents.ts";
import { findConflict, mustWaitFor, type RequestConflict, workedHere } from "./conflicts.ts";

export interface QueueEntry {
  waiter: HeldIntent;
  /** The conflicts that it has to wait for. */
  blocking: RequestConflict[];
  /** Its conflicts with finished work that it is only to be told of. */
  passed: RequestConflict[];
  /** Waiting would close a cycle, so the request has to be refused. */
  deadlocked: boolean;
}

/** The conflicts that one request has to wait for. */
export function blockingOf(waiter: HeldIntent, intents: IntentLookup): RequestConflict[] {
  return surveyQueue(intents, [waiter]).find((entry) => entry.waiter.id === waiter.id)?.blocking ?? [];
}

/** The waiting requests that the intents in `around` bear on, in the order of service, with what is in their way. */
export function surveyQueue(intents: IntentLookup, around: Iterable<Intent>): QueueEntry[] {
  const conflicts = waitersAround(around, intents);
  const conflictsOf = (waiter: HeldIntent): RequestConflict[] => conflicts.get(waiter) ?? [];
  const waits = new WaitGraph();

  // First, waits for granted or finished work. These go in arrival order, so that the request that closes
  // a cycle is the one refused.
  const queue = [...conflicts.keys()]
    .sort((a, b) => a.request.ticket - b.request.ticket)
    .map((waiter): QueueEntry => {
      const met = conflictsOf(waiter).filter(({ against }) => against !== "request");
      const blocking = met.filter((conflict) => mustWaitFor(waiter, conflict));
      const passed = met.filter((conflict) => !blocking.includes(conflict));
      const waitingForIt = waits.allBehind(waiter);
      const deadlocked = blocking.some(({ other }) => waitingForIt.has(partyOf(other)));
      if (!deadlocked) for (const { other } of blocking) waits.add(waiter, other);
      return { waiter, blocking, passed, deadlocked };
    });

  const sessionsAtWork = new Set(
    queue
      .map(({ waiter }) => waiter.session)
      .filter((session) => membersOf(session, intents).some(isGranted)),
  );
  const isNewSession = ({ waiter }: QueueEntry): number => (sessionsAtWork.has(waiter.session) ? 0 : 1);
  queue.sort((a, b) => isNewSession(a) - isNewSession(b));

  // Then, waits for the requests that are ahead in the order of service.
  const awaitedWork = new Set(
    queue.flatMap(({ blocking }) =>
      blocking.flatMap(({ against, other }) => (against === "unmerged" ? other : [])),
    ),
  );
  const ahead = new Map<Intent, number>();
  const positionOf = ({ other }: RequestConflict): number => ahead.get(other) ?? 0;
  for (const { waiter, blocking } of queue.filter(({ deadlocked }) => !deadlocked)) {
    const waitedFor = new Set(blocking.map(({ other }) => other));
    const queued = conflictsOf(waiter).filter(
      ({ against, other }) => against === "request" && ahead.has(other) && !waitedFor.has(other),
    );
    ahead.set(waiter, ahead.size);
    if (queued.length === 0) continue;
    // Nobody queues behind a request that is itself waiting for them, or for finished work that they have come to mend.
    const own = [waiter, ...[...awaitedWork].filter((work) => workedHere(work, waiter))];
    const waitingForIt = new Set(own.flatMap((each) => [...waits.allBehind(each)]));
    for (const found of queued.sort((a, b) => positionOf(a) - positionOf(b))) {
      if (waitingForIt.has(partyOf(found.other))) continue;
      blocking.push(found);
      waits.add(waiter, found.other);
    }
  }
  return queue;
}

/** Which parties wait for which. None can finish while an intent of its own, or of its subagents, is held. */
class WaitGraph {
  private readonly waitersOf = new Map<string, Set<string>>();

  add(waiter: Intent, other: Intent): void {
    const waiters = this.waitersOf.get(partyOf(other)) ?? new Set();
    for (const party of partiesWaitingFor(waiter)) waiters.add(party);
    this.waitersOf.set(partyOf(other), waiters);
  }

  /** Its own party, and those that wait for it, directly or through others. */
  allBehind(intent: Intent): Set<string> {
    const reached = new Set(partiesWaitingFor(intent));
    for (const each of reached) for (const waiter of this.waitersOf.get(each) ?? []) reached.add(waiter);
    return reached;
  }
}

/**
 * The waiters whose place in the queue may depend on these intents, with their conflicts. It follows conflicts both
 * ways, a session at a time, so that it has every wait and every cycle that one of them is part of.
 */
function waitersAround(around: Iterable<Intent>, intents: IntentLookup): Map<HeldIntent, RequestConflict[]> {
  const waiters = new Map<HeldIntent, RequestConflict[]>();
  const held = intents.lookUp(HELD).filter(isHeld);
  if (held.length === 0) return waiters;
  const sessions = new Set<string>();
  const ids = new Set<string>();
  for (const { id, session } of around) {
    sessions.add(session);
    ids.add(id);
  }
  // A conflict that has just ended is found only by what its waiter was last told.
  for (const { session, request } of intents.lookUp(naming([...ids])))
    if (request?.conflicts.some(({ intent }) => ids.has(intent))) sessions.add(session);
  const isUnreached = ({ session }: Intent): boolean => !sessions.has(session);
  for (const session of sessions) {
    for (const member of membersOf(session, intents)) {
      const behind = held.some(isUnreached) ? intents.lookUp(mayBeBlockedBy(member)).filter(isHeld) : [];
      for (const waiter of behind.filter(isUnreached))
        if (conflictsBetween(waiter)(member).length > 0) sessions.add(waiter.session);
      if (!isHeld(member)) continue;
      const conflicts = intents.lookUp(mayBlock(member)).flatMap(conflictsBetween(member));
      for (const { other } of conflicts) sessions.add(other.session);
      waiters.set(member, conflicts);
    }
  }
  return waiters;
}

function membersOf(session: string, intents: IntentLookup): Intent[] {
  return intents.lookUp(inSession(session)).filter((intent) => intent.session === session);
}

/**
 * A waiter's conflicts with another's work, finished work and request. An intent that changes is a new object, so
 * each pair is compared only once.
 */
const conflictsBetween = memoizeByObject((waiter: HeldIntent) =>
  memoizeByObject((other: Intent): RequestConflict[] => {
    const work = findConflict(waiter, other, isGranted(other) ? "work" : "unmerged");
    const request = isHeld(other) ? findConflict(waiter, other, "request") : undefined;
    return [work, request].filter((conflict) => conflict !== undefined);
  }),
);
