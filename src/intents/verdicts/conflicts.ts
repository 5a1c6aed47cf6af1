// What one other intent means for a request: whether they conflict, and whether that is a reason to wait.

import { memoizeByObject } from "../../core/memoize-by-object.ts";
import { listSome, unique } from "../../core/text.ts";
import type { ChangeConflict } from "../change.ts";
import { type Claim, claimKey, claimTarget } from "../claim.ts";
import { isDiscardCause } from "../discard.ts";
import type { IntentLookup } from "../index/intent-index.ts";
import { mayHold, mayOverlap } from "../index/keys.ts";
import {
  asOther,
  claimsOf,
  flawOf,
  type HeldIntent,
  type Intent,
  type IntentRequest,
  isGranted,
  isUnmerged,
  pauseOf,
} from "../intent.ts";
import { areColleagues, havePlansApart } from "../subagents.ts";
import type { Conflict } from "../verdict.ts";
import { needsUser, stashOverlaps } from "./discard-rules.ts";
import { overdueSync } from "./overdue-syncs.ts";
import {
  claimsConflict,
  findOverlaps,
  findPlanOverlaps,
  type Overlap,
  type PlanScope,
} from "./plan-overlaps.ts";
import { endsWhenTakenIn, hasTakenIn } from "./taking-in.ts";
import { isWaived } from "./waivers.ts";

/** How many colleagues one verdict tells of. Each is a line in the agent's prompt. */
const MOST_NOTICES = 12;

/** The overlaps that hold a request, and whom they are with. `describeConflict` words it for a verdict. */
export interface RequestConflict {
  other: Intent;
  /** What the other has been granted, what it has only asked for, or what it has finished. */
  against: ChangeConflict["against"];
  overlaps: Overlap[];
}

export function findConflict(
  waiter: HeldIntent,
  other: Intent,
  against: RequestConflict["against"],
): RequestConflict | undefined {
  if (!areColleagues(other, waiter) || (against === "unmerged" && !isUnmerged(other))) return undefined;
  const { change, findings } = waiter.request;
  const found = change
    ? findings.find((each) => each.intent === other.id && each.against === against)?.overlaps
    : planOverlaps(waiter, other, against);
  const isIn = against !== "request" && hasTakenIn(waiter, other);
  const onStash = change && against === "work" ? stashOverlaps(change, waiter, other) : [];
  const overdue = against === "request" ? [] : overdueSync(waiter, other, found ?? []);
  const overlaps = [...(found ?? []), ...onStash, ...overdue].filter(
    (overlap) =>
      overlap.severity === "hold" &&
      !isWaived(waiter, other, overlap.cause) &&
      !(isIn && endsWhenTakenIn(overlap)),
  );
  return overlaps.length > 0 ? { other, against, overlaps } : undefined;
}

/**
 * Whether a conflict holds. Finished work holds until it is synced, or under `unmerged: hold` until it lands. Otherwise
 * it holds only if it would be discarded, or has removed something that the plan needs. A fellow subagent's is never
 * waited for to land: their parent lands it, and may be waiting for both.
 */
export function mustWaitFor(waiter: HeldIntent, conflict: RequestConflict): boolean {
  if (needsUser(conflict)) return true;
  // A lease is there so that a machine which has gone keeps nobody waiting.
  if (waiter.syncs && conflict.other.ended?.ending !== "lapsed") return true;
  if (conflict.against === "unmerged" && conflict.other.session === waiter.session) return false;
  return conflict.against !== "unmerged" || waiter.waitsForMerge || removedFrom(waiter, conflict).length > 0;
}

/** What finished work has removed, of the things that a plan changes or uses. */
export function removedFrom({ request }: HeldIntent, { other, against }: RequestConflict): string[] {
  if (against !== "unmerged" || request.change) return [];
  const needed = request.claims
    .filter(({ action }) => action === "change" || action === "use")
    .map((claim) => ({ ...claim, whole: false, concept: undefined }));
  const removed = claimsOf(other).filter(
    (claim) => claim.action === "remove" && needed.some((need) => takesAway(claim, need)),
  );
  // A deleted file stands for its symbols.
  const files = removed.filter(({ symbol }) => !symbol).map(({ path }) => path);
  return unique(removed.filter(({ path, symbol }) => !symbol || !files.includes(path)).map(claimTarget));
}

export const describeConflict = memoizeByObject((conflict: RequestConflict): Conflict => {
  const { other, against, overlaps } = conflict;
  // What was planned and has since been done is one cause, and is named once.
  const distinct = overlaps.filter(
    ({ cause }, index) =>
      isDiscardCause(cause) || overlaps.findIndex((each) => each.cause === cause) === index,
  );
  const clauses = unique(distinct.map((overlap) => overlap.evidence));
  const evidence = clauses.length === 2 ? clauses.join(" and ") : listSome(clauses, 2);
  if (against === "request") return { ...asOther(other, other.request?.plan), evidence, activity: "queued" };
  const activity = against === "unmerged" ? "unmerged" : other.idleUntil === null ? "working" : "idle";
  const paused = pauseOf(other);
  const flaw = flawOf(other);
  return {
    ...asOther(other),
    evidence,
    activity,
    ...(paused && { paused }),
    ...(flaw && { flaw }),
    ...(needsUser(conflict) && { discarded: true }),
  };
});

/** Live work that overlaps an intent's claims without holding it, once this request has been granted. */
export function noticesFor(intent: Intent, request: IntentRequest, intents: IntentLookup): Conflict[] {
  const notices: Conflict[] = [];
  for (const other of neighboursOf(intent, request, intents)) {
    if (!havePlansApart(other, intent) || !isGranted(other) || hasTakenIn(intent, other)) continue;
    const overlaps = findPlanOverlaps(scopeOf(intent), scopeOf(other));
    if (overlaps.length > 0) notices.push(describeConflict({ other, against: "work", overlaps }));
    if (notices.length === MOST_NOTICES) break;
  }
  return notices;
}

/**
 * First those whose claims meet the request's. Then, for a plan, all who may overlap it; and for a call, which leaves
 * the plan as it was, those who did before.
 */
function* neighboursOf(
  intent: Intent,
  { claims, change }: IntentRequest,
  intents: IntentLookup,
): Generator<Intent> {
  const nearest = intents
    .lookUp(mayHold({ claims, gists: [] }))
    .filter((other) => findOverlaps(claims, scopeOf(other).claims).length > 0);
  yield* nearest;
  const rest = change
    ? intent.notices.flatMap((notice) => intents.find(notice.intent) ?? [])
    : intents.lookUp(mayOverlap(scopeOf(intent)));
  yield* rest.filter((other) => !nearest.includes(other));
}

/**
 * Drops the claims of resuming work that others were granted in the meantime. It does not take those back.
 */
export function dropTakenClaims(resuming: HeldIntent, intents: IntentLookup): HeldIntent {
  const taken = intents
    .lookUp(mayHold(scopeOf(resuming)))
    .filter((other) => havePlansApart(other, resuming) && isGranted(other))
    .flatMap(claimsOf);
  const isFree = (claim: Claim): boolean => !claimsConflict([claim], taken);
  const footprints = resuming.footprints.map((footprint) =>
    footprint.claims.every(isFree)
      ? footprint
      : { ...footprint, claims: footprint.claims.filter(isFree), wrote: [] },
  );
  return { ...resuming, claims: resuming.claims.filter(isFree), footprints };
}

/** Whether a removal takes what is needed. A class is still there when one of its methods has gone. */
function takesAway(removal: Claim, need: Claim): boolean {
  return claimsConflict([need], [removal]) && !removal.symbol?.startsWith(`${need.symbol}.`);
}

function planOverlaps(waiter: HeldIntent, other: Intent, against: RequestConflict["against"]): Overlap[] {
  const { request } = waiter;
  if (!havePlansApart(waiter, other)) return [];
  if (against === "unmerged" && (request.alreadyHas.includes(other.id) || workedHere(other, waiter)))
    return [];
  const theirs = against === "request" ? other.request : scopeOf(other);
  return theirs ? findPlanOverlaps(wantedBy(waiter), theirs) : [];
}

const scopeOf = memoizeByObject(
  (intent: Intent): PlanScope => ({ claims: claimsOf(intent), gists: intent.gists }),
);

/**
 * What a request newly asks for. Granted claims are left out, unless the intent had finished: others may have
 * moved in since.
 */
const wantedBy = memoizeByObject((waiter: HeldIntent): PlanScope => {
  const { request } = waiter;
  const granted = new Set(isGranted(waiter) ? claimsOf(waiter).map(claimKey) : []);
  const isSamePlan = isGranted(waiter) && request.plan.summary === waiter.plan.summary;
  return {
    claims: request.claims.filter((claim) => !granted.has(claimKey(claim))),
    gists: isSamePlan ? [] : request.gists,
  };
});

/** Whether all of some finished work is where an intent is at work. */
export function workedHere({ unmerged }: Intent, { worktree, branch }: Intent): boolean {
  return unmerged.every((work) => work.worktree === worktree && work.branch === branch);
}
