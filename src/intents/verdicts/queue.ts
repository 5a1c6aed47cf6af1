// Who waits for whom. A request is granted whole or not at all, in arrival order among those that conflict,
// with amendments ahead of new sessions.
import { type HeldIntent, type Intent, isGranted, isHeld } from "../intent.ts";
import { mustWaitFor, type Obstacle } from "./obstacle.ts";
import { ObstacleSearch } from "./obstacle-search.ts";

export interface Standing {
  waiter: HeldIntent;
  /** The conflicts that it has to wait for. */
  obstacles: Obstacle[];
  /** Its conflicts with finished work that it is only to be told of. */
  passed: Obstacle[];
  /** Waiting would close a cycle, so the request has to be refused. */
  deadlocked: boolean;
}

/** Every waiting request in the order of service, with what is in its way. */
export function surveyQueue(intents: readonly Intent[]): Standing[] {
  const waiters = intents.filter(isHeld);
  if (waiters.length === 0) return [];
  const search = new ObstacleSearch(intents);
  const waits = new WaitGraph();

  // In arrival order, so that the request that closes a cycle is the one refused.
  const standings = waiters
    .sort((a, b) => a.request.ticket - b.request.ticket)
    .map((waiter): Standing => {
      const met = search.allOf(waiter).filter(({ against }) => against !== "request");
      const obstacles = met.filter((obstacle) => mustWaitFor(waiter, obstacle));
      const passed = met.filter((obstacle) => !obstacles.includes(obstacle));
      const waitingForIt = waits.allBehind(waiter);
      const deadlocked = obstacles.some(({ other }) => waitingForIt.has(other.session));
      if (!deadlocked) for (const { other } of obstacles) waits.add(waiter, other);
      return { waiter, obstacles, passed, deadlocked };
    });

  const sessionsAtWork = new Set(intents.filter(isGranted).map(({ session }) => session));
  const isNewcomer = ({ waiter }: Standing): number => (sessionsAtWork.has(waiter.session) ? 0 : 1);
  standings.sort((a, b) => isNewcomer(a) - isNewcomer(b));

  const ahead = new Map<Intent, number>();
  const placeOf = ({ other }: Obstacle): number => ahead.get(other) ?? 0;
  for (const { waiter, obstacles } of standings.filter(({ deadlocked }) => !deadlocked)) {
    const blockers = new Set(obstacles.map(({ other }) => other));
    const queued = search
      .allOf(waiter)
      .filter(({ against, other }) => against === "request" && ahead.has(other) && !blockers.has(other));
    // Nobody queues behind a request that is itself waiting for them.
    const waitingForIt = waits.allBehind(waiter);
    for (const found of queued.sort((a, b) => placeOf(a) - placeOf(b))) {
      if (waitingForIt.has(found.other.session)) continue;
      obstacles.push(found);
      waits.add(waiter, found.other);
    }
    ahead.set(waiter, ahead.size);
  }
  return standings;
}

/** Which sessions wait for which. A session cannot finish while any of its intents is held. */
class WaitGraph {
  private readonly waitersOf = new Map<string, Set<string>>();

  add(waiter: Intent, { session }: Intent): void {
    this.waitersOf.set(session, (this.waitersOf.get(session) ?? new Set()).add(waiter.session));
  }

  /** Its own session, and those that wait for it, directly or through others. */
  allBehind({ session }: Intent): Set<string> {
    const reached = new Set([session]);
    for (const each of reached) for (const waiter of this.waitersOf.get(each) ?? []) reached.add(waiter);
    return reached;
  }
}
