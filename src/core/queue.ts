// Who waits for whom. A request is granted whole or not at all, in arrival order among those that
// collide, with amendments ahead of newcomers.
import { type HeldIntent, type Intent, isGranted, isHeld } from "./intent.ts";
import { findObstacle, mustWaitFor, type Obstacle } from "./obstacle.ts";

export interface Standing {
  waiter: HeldIntent;
  obstacles: Obstacle[];
  /** Finished work that it collides with, and is only to be told of. */
  passed: Obstacle[];
  /** Waiting would close a cycle, so the request has to be refused. */
  deadlocked: boolean;
}

/** Every waiting request in the order of service, with what is in its way. */
export function surveyQueue(intents: readonly Intent[]): Standing[] {
  const waits = new WaitGraph();

  // In arrival order, so that the request that closes a cycle is the one refused.
  const standings = intents
    .filter(isHeld)
    .sort((a, b) => a.request.ticket - b.request.ticket)
    .map((waiter): Standing => {
      const met = intents.flatMap(
        (other) => findObstacle(waiter, other, isGranted(other) ? "work" : "unmerged") ?? [],
      );
      const obstacles = met.filter((obstacle) => mustWaitFor(waiter, obstacle));
      const passed = met.filter((obstacle) => !obstacles.includes(obstacle));
      const deadlocked = obstacles.some(({ other }) => waits.leadsTo(other, waiter));
      if (!deadlocked) for (const { other } of obstacles) waits.add(waiter, other);
      return { waiter, obstacles, passed, deadlocked };
    });

  const sessionsAtWork = new Set(intents.filter(isGranted).map(({ session }) => session));
  const isNewcomer = ({ waiter }: Standing): number => (sessionsAtWork.has(waiter.session) ? 0 : 1);
  standings.sort((a, b) => isNewcomer(a) - isNewcomer(b));

  const ahead: HeldIntent[] = [];
  for (const { waiter, obstacles } of standings.filter(({ deadlocked }) => !deadlocked)) {
    for (const earlier of ahead) {
      if (obstacles.some(({ other }) => other === earlier)) continue;
      const found = findObstacle(waiter, earlier, "request");
      // Nobody queues behind a request that is itself waiting for them.
      if (!found || waits.leadsTo(earlier, waiter)) continue;
      obstacles.push(found);
      waits.add(waiter, earlier);
    }
    ahead.push(waiter);
  }
  return standings;
}

/** Waits between sessions, as a session cannot finish while any of its intents is held. */
class WaitGraph {
  private readonly edges = new Map<string, Set<string>>();

  add(waiter: Intent, blocker: Intent): void {
    this.edges.set(waiter.session, (this.edges.get(waiter.session) ?? new Set()).add(blocker.session));
  }

  leadsTo(from: Intent, to: Intent): boolean {
    const reached = new Set([from.session]);
    for (const session of reached) for (const next of this.edges.get(session) ?? []) reached.add(next);
    return reached.has(to.session);
  }
}
