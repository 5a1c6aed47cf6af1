// The queue is surveyed after every move, when few intents have changed. An intent that changes is a new
// object, so a waiter is compared only with the objects that were not there the last time.
import { type HeldIntent, type Intent, isGranted, isHeld } from "../intent.ts";
import { findConflict, type RequestConflict } from "./obstacle.ts";

const lastFound = new WeakMap<HeldIntent, { search: ConflictSearch; conflicts: RequestConflict[] }>();

export class ConflictSearch {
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
    const added =
      this.added.get(earlier) ?? this.intents.filter((intent) => !earlier.positions.has(intent));
    this.added.set(earlier, added);
    return added;
  }
}
