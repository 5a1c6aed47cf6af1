// Work that is at rest can be taken into a waiter's tree, and once it is there it holds nobody.
import { isDiscardCause } from "../discard.ts";
import { type HeldIntent, type Intent, isUnmerged, pauseOf } from "../intent.ts";
import type { BaseCollision } from "../verdict.ts";
import type { RequestConflict } from "./conflicts.ts";
import type { Overlap } from "./plan-overlaps.ts";

/** A name for an intent's work as it rests, finished or idle. It differs each time. Nothing while work goes on or is paused. */
export function restingVersion(intent: Intent): string | undefined {
  if (isUnmerged(intent)) return `${intent.id}@${intent.ended?.at ?? 0}`;
  const isIdle = intent.state === "active" && intent.idleUntil !== null && !pauseOf(intent);
  return isIdle ? `${intent.id}@${intent.idleUntil}` : undefined;
}

export function baseVersion({ tip }: BaseCollision): string {
  return `base@${tip}`;
}

export function hasTakenIn(waiter: Intent, other: Intent): boolean {
  return hasVersion(waiter, restingVersion(other));
}

/** Whether taking the other's work in would end a conflict. */
export function canTakeIn({ other, against, overlaps }: RequestConflict): boolean {
  return against !== "request" && restingVersion(other) !== undefined && overlaps.every(endsWhenTakenIn);
}

/** A command that would throw work away does so all the same. */
export function endsWhenTakenIn({ cause }: Overlap): boolean {
  return !isDiscardCause(cause) && cause !== "stash";
}

/** The commits of the base branch that a request collides with, unless they are dealt with. */
export function baseInTheWay(waiter: HeldIntent): BaseCollision | undefined {
  const { behind } = waiter.request;
  return behind && !hasVersion(waiter, baseVersion(behind)) ? behind : undefined;
}

function hasVersion({ takenIn }: Intent, version: string | undefined): boolean {
  return takenIn.some((each) => each.version === version);
}
