// The queue is surveyed after every move, when few intents have changed. An intent that changes is a new
// object, so a waiter is compared only with the objects that were not there the last time.
import { type HeldIntent, type Intent, isGranted, isHeld } from "../intent.ts";
import { findObstacle, type Obstacle } from "./obstacle.ts";

const lastFound = new WeakMap<HeldIntent, { search: ObstacleSearch; obstacles: Obstacle[] }>();

export class ObstacleSearch {
  private readonly intents: readonly Intent[];
  private readonly places = new Map<Intent, number>();
  private readonly arrivals = new WeakMap<ObstacleSearch, Intent[]>();

  constructor(intents: readonly Intent[]) {
    this.intents = intents;
    for (const intent of intents) this.places.set(intent, this.places.size);
  }

  /** A waiter's conflicts with others' work, finished work and requests, in the order of the intents. */
  allOf(waiter: HeldIntent): readonly Obstacle[] {
    const last = lastFound.get(waiter);
    if (last?.search === this) return last.obstacles;
    const obstacles = last?.obstacles.filter(({ other }) => this.places.has(other)) ?? [];
    for (const other of last ? this.arrivedSince(last.search) : this.intents) {
      const work = findObstacle(waiter, other, isGranted(other) ? "work" : "unmerged");
      const request = isHeld(other) && findObstacle(waiter, other, "request");
      if (work) obstacles.push(work);
      if (request) obstacles.push(request);
    }
    obstacles.sort((a, b) => (this.places.get(a.other) ?? 0) - (this.places.get(b.other) ?? 0));
    lastFound.set(waiter, { search: this, obstacles });
    return obstacles;
  }

  private arrivedSince(earlier: ObstacleSearch): Intent[] {
    const arrived =
      this.arrivals.get(earlier) ?? this.intents.filter((intent) => !earlier.places.has(intent));
    this.arrivals.set(earlier, arrived);
    return arrived;
  }
}
