// An intent's states. Each transition is a pure function that returns the next intent.
//
//   submit                       -> active | held
//   held:   other ends, allow    -> active
//   held:   cancel, refuse       -> its earlier state, or abandoned
//   active: amend, edit          -> active | held (keeps what it has)
//   active: process ends, idle   -> unmerged (its changes are not in the base branch) | closed
//   active: asks, is interrupted -> active, and paused
//   active: awaits input         -> active, with no process (it has changes) | closed
//   unmerged: landed             -> merged
//   unmerged: gone, or too old   -> abandoned
//   any:    release              -> abandoned
//   ended:  next change          -> active | held

import { unique } from "../core/text.ts";
import { fileConflictsIn } from "./change.ts";
import { uniqueClaims } from "./claim.ts";
import { unreadFootprint } from "./edit-footprint.ts";
import { addEditFootprint } from "./footprint.ts";
import { type Claimant, claimsOf, type HeldIntent, type Intent, type IntentRequest } from "./intent.ts";
import { changesNothing, type Plan } from "./plan.ts";
import type { UnmergedWork } from "./unmerged-work.ts";
import type { Refusal } from "./verdict.ts";

type NewRequest = Pick<IntentRequest, "plan" | "claims"> & Partial<IntentRequest>;

const MOST_HEARD = 200;

const NO_WORK = {
  claims: [],
  gists: [],
  pending: [],
  footprints: [],
  formerBranch: null,
  unmerged: [],
  hasChanges: false,
  idleUntil: null,
  pause: null,
  notices: [],
  alerts: [],
  knownConflicts: [],
} satisfies Partial<Intent>;

/** An intent that has asked for nothing yet. Withdrawing its first request leaves it like this. */
export function blank(claimant: Claimant, plan: Plan, now: number): Intent {
  return {
    ...claimant,
    origin: null,
    state: "abandoned",
    plan,
    ...NO_WORK,
    request: null,
    revision: 0,
    refusal: null,
    changedFiles: [],
    ended: null,
    gates: null,
    handoffs: [],
    heard: [],
    takenIn: [],
    waivers: [],
    createdAt: now,
  };
}

/** Puts a request in the queue. An intent that is held already keeps its place. */
export function enqueue(intent: Intent, asked: NewRequest, ticket: number, now: number): HeldIntent {
  const place = intent.request ?? {
    ticket,
    since: now,
    stateIfWithdrawn: intent.state === "held" ? "abandoned" : intent.state,
    conflicts: [],
    waitedFor: [],
    nudges: 0,
  };
  const request = { ...place, gists: [], change: null, findings: [], alreadyHas: [], behind: null, ...asked };
  return { ...intent, state: "held", request, refusal: null, idleUntil: null, pause: null };
}

/** Grants the request. Once work has begun, a new plan adds to the claims: earlier edits are in the tree. */
export function grant(intent: HeldIntent): Intent {
  const { plan, claims, gists, change, findings, stateIfWithdrawn } = intent.request;
  const active: Intent = { ...intent, state: "active", request: null, unmerged: [] };
  if (change) {
    const others = intent.pending.filter(({ call }) => call !== change.call);
    const mayWrite = change.edits.length > 0 || change.unseenIn.length > 0;
    const gates = mayWrite && intent.gates === "passed" ? null : intent.gates;
    const conflicts = fileConflictsIn(findings);
    const allowed = { ...change, claims, ...(conflicts.length > 0 && { conflicts }) };
    return { ...active, gates, hasChanges: true, pending: [...others, allowed] };
  }
  if (!intent.hasChanges) {
    return {
      ...active,
      plan,
      claims,
      gists,
      ...(stateIfWithdrawn !== "active" && { changedFiles: [], gates: null }),
    };
  }
  // "Run the tests" would not tell a waiter why the kept claims are there.
  const keepsPlan = changesNothing(plan) && claimsOf(intent).length > 0;
  return {
    ...active,
    ...(!keepsPlan && { plan, gists }),
    claims: uniqueClaims([...intent.claims, ...claims]),
  };
}

export function refuse(intent: HeldIntent, refusal: Refusal): Intent {
  return { ...intent, state: intent.request.stateIfWithdrawn, request: null, refusal };
}

/**
 * Withdraws the request. It forgets the revision too, or asking about a cancelled amendment would find an
 * active intent and pass.
 */
export function cancel(intent: Intent): Intent {
  const state = intent.request?.stateIfWithdrawn ?? intent.state;
  return { ...intent, state, request: null, refusal: null, revision: 0 };
}

/** Ends the intent, which gives up every claim. */
export function finish(intent: Intent, state: "merged" | "closed" | "abandoned"): Intent {
  // An intent that went on to make changes has been told its handoffs.
  const told = intent.hasChanges ? { ...noteHeard(intent, intent.handoffs), handoffs: [] } : intent;
  return { ...told, ...NO_WORK, state, request: null };
}

/** Records the handoffs or notices that its agent has been told. */
export function noteHeard(intent: Intent, told: { id: string }[]): Intent {
  return { ...intent, heard: unique([...intent.heard, ...told.map(({ id }) => id)]).slice(-MOST_HEARD) };
}

/**
 * Counts every allowed edit as written, as its process may have died between a write and the report of it.
 */
export function assumeWritten(intent: Intent): Intent {
  const unreported = intent.pending.flatMap(({ edits }) =>
    edits.map((edit) => ({ ...unreadFootprint(edit, edit.claims ?? []), extent: edit.extent })),
  );
  return {
    ...intent,
    footprints: unreported.reduce(addEditFootprint, intent.footprints),
    pending: [],
  };
}

/** Ends an intent whose changes are not in the base branch. It keeps the claims on those. */
export function leaveUnmerged(intent: Intent, unmerged: UnmergedWork[]): Intent {
  const left = narrowTo(assumeWritten(intent), unmerged);
  const { footprints, claims, gists, hasChanges, knownConflicts } = left;
  const changedFiles = unique([...intent.changedFiles, ...footprints.map(({ path }) => path)]);
  const kept = { unmerged, footprints, claims, gists, hasChanges, changedFiles, knownConflicts };
  return { ...finish(intent, "closed"), ...kept, state: "unmerged" };
}

/** Keeps only the claims that `unmerged` bears out: what has landed, or was planned and never done, holds nobody. */
export function narrowTo(intent: Intent, unmerged: UnmergedWork[]): Intent {
  const footprints = intent.footprints.filter(({ worktree, path }) =>
    unmerged.some((work) => work.worktree === worktree && work.files.includes(path)),
  );
  const withoutClaims = footprints.filter(({ claims }) => claims.length === 0).map(({ path }) => path);
  const claims = intent.claims
    .filter(({ action, path = "" }) => action === "use" || withoutClaims.includes(path))
    .map(({ whole: _whole, ...claim }) => claim);
  return { ...intent, unmerged, footprints, claims };
}

/** The unmerged work to assume when git cannot be asked: all that it wrote. A later review corrects that. */
export function presumedWork(intent: Intent): UnmergedWork[] {
  const { footprints } = assumeWritten(intent);
  return unique(footprints.map(({ worktree }) => worktree)).map((worktree) => ({
    worktree,
    branch: intent.branch,
    fork: "",
    files: footprints.filter((each) => each.worktree === worktree).map(({ path }) => path),
    marks: [],
    hasLandedPart: false,
  }));
}
