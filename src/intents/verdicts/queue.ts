// Who waits for whom. A request is granted whole or not at all, in arrival order among those that conflict,
// with amendments ahead of new sessions.
import { type HeldIntent, type Intent, isGranted, isHeld } from "../intent.ts";
import { partiesWaitingFor, partyOf } from "../subagents.ts";
import { findConflict, mustWaitFor, type RequestConflict } from "./conflicts.ts";

export interface QueueEntry {
  waiter: HeldIntent;
  /** The conflicts that it has to wait for. */
  blocking: RequestConflict[];
  /** Its conflicts with finished work that it is only to be told of. */
  passed: RequestConflict[];
  /** Waiting would close a cycle, so the request has to be refused. */
  deadlocked: boolean;
}

/** Every waiting request in the order of service, with what is in its way. */
export function surveyQueue(intents: readonly Intent[]): QueueEntry[] {
  const waiters = intents.filter(isHeld);
  if (waiters.length === 0) return [];
  const search = new ConflictSearch(intents);
  const waits = new WaitGraph();

  // First, waits for granted or finished work. These go in arrival order, so that the request that closes
  // a cycle is the one refused.
  const queue = waiters
    .sort((a, b) => a.request.ticket - b.request.ticket)
    .map((waiter): QueueEntry => {
      const met = search.allOf(waiter).filter(({ against }) => against !== "request");
      const blocking = met.filter((conflict) => mustWaitFor(waiter, conflict));
      const passed = met.filter((conflict) => !blocking.includes(conflict));
      const waitingForIt = waits.allBehind(waiter);
      const deadlocked = blocking.some(({ other }) => waitingForIt.has(partyOf(other)));
      if (!deadlocked) for (const { other } of blocking) waits.add(waiter, other);
      return { waiter, blocking, passed, deadlocked };
    });

  const sessionsAtWork = new Set(intents.filter(isGranted).map(({ session }) => session));
  const isNewSession = ({ waiter }: QueueEntry): number => (sessionsAtWork.has(waiter.session) ? 0 : 1);
  queue.sort((a, b) => isNewSession(a) - isNewSession(b));

  // Then, waits for the requests that are ahead in the order of service.
  const ahead = new Map<Intent, number>();
  const positionOf = ({ other }: RequestConflict): number => ahead.get(other) ?? 0;
  for (const { waiter, blocking } of queue.filter(({ deadlocked }) => !deadlocked)) {
    const waitedFor = new Set(blocking.map(({ other }) => other));
    const queued = search
      .allOf(waiter)
      .filter(({ against, other }) => against === "request" && ahead.has(other) && !waitedFor.has(other));
    // Nobody queues behind a request that is itself waiting for them.
    const waitingForIt = waits.allBehind(waiter);
    for (const found of queued.sort((a, b) => positionOf(a) - positionOf(b))) {
      if (waitingForIt.has(partyOf(found.other))) continue;
      blocking.push(found);
      waits.add(waiter, found.other);
    }
    ahead.set(waiter, ahead.size);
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

const lastFound = new WeakMap<HeldIntent, { search: ConflictSearch; conflicts: RequestConflict[] }>();

/**
 * Finds waiters' conflicts, and reuses the last survey's. The queue is surveyed after every move, when few
 * intents have changed. One that changes is a new object, so a waiter is compared only with the new objects.
 */
class ConflictSearch {
  private readonly intents: readonly Intent[];
  private readonly positions = new Map<Intent, number>();
  private readonly added = new WeakMap<ConflictSearch, Intent[]>();

  constructor(intents: readonly Intent[]) {
    this.intents = intents;
    for (const intent of intents) this.positions.set(intent, this.positions.size);
  }

  /** A waiter's conflicts with others' work, finished work and requests, in the order of the intents. */
  allOf(waiter: HeldIntent): readonly RequestConflict[] {
    const last = lastFound.get(waiter);
    if (last?.search === this) return last.conflicts;
    const conflicts = last?.conflicts.filter(({ other }) => this.positions.has(other)) ?? [];
    for (const other of last ? this.addedSince(last.search) : this.intents) {
      const work = findConflict(waiter, other, isGranted(other) ? "work" : "unmerged");
      const request = isHeld(other) && findConflict(waiter, other, "request");
      if (work) conflicts.push(work);
      if (request) conflicts.push(request);
    }
    conflicts.sort((a, b) => (this.positions.get(a.other) ?? 0) - (this.positions.get(b.other) ?? 0));
    lastFound.set(waiter, { search: this, conflicts });
    return conflicts;
  }

  private addedSince(earlier: ConflictSearch): Intent[] {
    const added = this.added.get(earlier) ?? this.intents.filter((intent) => !earlier.positions.has(intent));
    this.added.set(earlier, added);
    return added;
  }
}
