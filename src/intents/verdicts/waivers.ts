// A waiver keeps a pair of intents from being held again for one cause.

import { unique } from "../../core/text.ts";
import { editCause } from "../change.ts";
import { isDiscardCause } from "../discard.ts";
import { claimsOf, type HeldIntent, type Intent } from "../intent.ts";
import type { RequestConflict } from "./conflicts.ts";
import { claimsConflict } from "./plan-overlaps.ts";

/** The waivers for overriding a conflict: its causes, and the edits that they were bound to lead to. */
export function waiversFor(
  { request }: HeldIntent,
  { other, against, overlaps }: RequestConflict,
): Intent["waivers"] {
  const theirs = against === "request" ? (other.request?.claims ?? []) : claimsOf(other);
  const mine = request.change ? [] : request.claims.filter((claim) => claimsConflict([claim], theirs));
  const contested = [...mine, ...theirs.filter((claim) => claimsConflict(mine, [claim]))];
  const causes = [
    ...overlaps.map(({ cause }) => cause),
    ...contested.flatMap(({ path }) => (path ? editCause(path) : [])),
  ];
  return unique(causes).map((cause) => ({ intent: other.id, cause }));
}

/**
 * Whether either of the two has a waiver for this cause with the other. A discard's only records that one call was
 * allowed: the next may erase something else.
 */
export function isWaived(a: Intent, b: Intent, cause: string): boolean {
  if (isDiscardCause(cause)) return false;
  const waives = (one: Intent, other: Intent): boolean =>
    one.waivers.some((waiver) => waiver.intent === other.id && waiver.cause === cause);
  return waives(a, b) || waives(b, a);
}
