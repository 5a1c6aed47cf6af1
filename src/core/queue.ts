// Who waits for whom. A request is granted whole or not at all, in arrival order among those that
// collide, with amendments ahead of newcomers.
import { type Claim, claimKey } from "./claim.ts";
import { findOverlaps, type Overlap } from "./collision.ts";
import { colleagueOf, type HeldIntent, type Intent, isGranted, isHeld, isLive } from "./intent.ts";
import { listSome, unique } from "./text.ts";
import type { Conflict } from "./verdict.ts";

export interface Obstacle {
  other: Intent;
  /** The other has only asked for it, and is ahead in the queue. */
  queued: boolean;
  overlaps: Overlap[];
}

export interface Standing {
  waiter: HeldIntent;
  obstacles: Obstacle[];
  /** Waiting would close a cycle, so the request has to be refused. */
  deadlocked: boolean;
}

/** Every waiting request in the order of service, with what is in its way. */
export function surveyQueue(intents: readonly Intent[]): Standing[] {
  const live = intents.filter(isLive);
  const waits = new WaitGraph();

  // In arrival order, so that the request that closes a cycle is the one refused.
  const standings = live
    .filter(isHeld)
    .sort((a, b) => a.request.ticket - b.request.ticket)
    .map((waiter): Standing => {
      const obstacles = live.flatMap((other) => obstacle(waiter, other, other.claims, false));
      const deadlocked = obstacles.some(({ other }) => waits.leadsTo(other, waiter));
      if (!deadlocked) for (const { other } of obstacles) waits.add(waiter, other);
      return { waiter, obstacles, deadlocked };
    });

  const sessionsAtWork = new Set(live.filter(isGranted).map(({ session }) => session));
  const isNewcomer = ({ waiter }: Standing): number => (sessionsAtWork.has(waiter.session) ? 0 : 1);
  standings.sort((a, b) => isNewcomer(a) - isNewcomer(b));

  const ahead: HeldIntent[] = [];
  for (const { waiter, obstacles } of standings.filter(({ deadlocked }) => !deadlocked)) {
    for (const earlier of ahead) {
      if (obstacles.some(({ other }) => other === earlier)) continue;
      const [found] = obstacle(waiter, earlier, earlier.request.claims, true);
      // Nobody queues behind a request that is itself waiting for them.
      if (!found || waits.leadsTo(earlier, waiter)) continue;
      obstacles.push(found);
      waits.add(waiter, earlier);
    }
    ahead.push(waiter);
  }
  return standings;
}

export function conflictOf({ other, queued, overlaps }: Obstacle): Conflict {
  const plan = queued && other.request ? other.request.plan : other.plan;
  const evidence = listSome(unique(overlaps.map((overlap) => overlap.evidence)), 2);
  const activity = queued ? "queued" : other.idleUntil === null ? "working" : "idle";
  return { ...colleagueOf(other, plan), evidence, activity };
}

/** Live work that overlaps an intent's granted claims without holding it. */
export function noticesFor(intent: Intent, intents: readonly Intent[]): Conflict[] {
  return intents
    .filter((other) => other.session !== intent.session)
    .map((other) => ({ other, queued: false, overlaps: findOverlaps(intent.claims, other.claims) }))
    .filter(({ overlaps }) => overlaps.length > 0)
    .map(conflictOf);
}

function obstacle(waiter: HeldIntent, other: Intent, theirs: Claim[], queued: boolean): Obstacle[] {
  if (other.session === waiter.session || theirs.length === 0) return [];
  const alreadyGranted = new Set(waiter.claims.map(claimKey));
  const wanted = waiter.request.claims.filter((claim) => !alreadyGranted.has(claimKey(claim)));
  const overlaps = findOverlaps(wanted, theirs).filter(
    ({ severity, cause }) =>
      severity === "hold" && !hasWaived(waiter, other, cause) && !hasWaived(other, waiter, cause),
  );
  return overlaps.length > 0 ? [{ other, queued, overlaps }] : [];
}

function hasWaived(intent: Intent, other: Intent, cause: string): boolean {
  return intent.waivers.some((waiver) => waiver.intent === other.id && waiver.cause === cause);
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
