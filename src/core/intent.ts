// An intent and its states. Each transition is a pure function that returns the next intent.
//
//   submit                       -> active | held
//   held:   blocker ends, allow  -> active
//   held:   cancel, refuse       -> its earlier state, or abandoned
//   active: amend                -> active | held (keeps what it has)
//   active: process ends, idle   -> closed
//   any:    release              -> abandoned
//   ended:  next change          -> active | held
import * as z from "zod";
import { type Claim, claimSchema, uniqueClaims } from "./claim.ts";
import { changesNothing, type Plan, planSchema } from "./plan.ts";
import { type Colleague, conflictSchema, handoffSchema, type Refusal, refusalSchema } from "./verdict.ts";

/** A pid alone could be reused; with its start time it names one process. */
export const processIdentitySchema = z.object({ pid: z.int().positive(), started: z.string() });
export type ProcessIdentity = z.infer<typeof processIdentitySchema>;

export const claimantSchema = z.object({
  id: z.string().min(1),
  /** Intents of one session never hold each other. */
  session: z.string().min(1),
  agent: z.string(),
  worktree: z.string(),
  branch: z.string().nullable(),
  owner: processIdentitySchema,
});
export type Claimant = z.infer<typeof claimantSchema>;

const requestSchema = z.object({
  plan: planSchema,
  claims: z.array(claimSchema),
  /** The place in the queue; lower is earlier. */
  ticket: z.int(),
  since: z.number(),
  stateIfWithdrawn: z.enum(["active", "closed", "abandoned"]),
  conflicts: z.array(conflictSchema),
});
export type Request = z.infer<typeof requestSchema>;

export const intentSchema = claimantSchema.extend({
  state: z.enum(["active", "held", "closed", "abandoned"]),
  /** The last plan granted; before any is, the first one asked for. */
  plan: planSchema,
  /** What it has been granted and still holds. */
  claims: z.array(claimSchema),
  /** Present exactly while held. */
  request: requestSchema.nullable(),
  /** The shim numbers its submissions, so that sending one again changes nothing. */
  revision: z.int(),
  /** The answer to this revision, kept in case the shim missed it. */
  refusal: refusalSchema.nullable(),
  /** It was allowed a change, whether or not any file is known to differ. */
  hasChanges: z.boolean(),
  changedFiles: z.array(z.string()),
  /** Set between turns: when its claims lapse unless it carries on. */
  idleUntil: z.number().nullable(),
  handoffs: z.array(handoffSchema),
  notices: z.array(conflictSchema),
  /** Collisions that the user overrode. */
  waivers: z.array(z.object({ intent: z.string(), cause: z.string() })),
  createdAt: z.number(),
});
export type Intent = z.infer<typeof intentSchema>;
export type HeldIntent = Intent & { request: Request };

export function isHeld(intent: Intent): intent is HeldIntent {
  return intent.request !== null;
}

export function isLive(intent: Intent): boolean {
  return intent.state === "active" || intent.state === "held";
}

/** Active, or held on an amendment while it keeps what it has. */
export function isGranted(intent: Intent): boolean {
  return intent.state === "active" || intent.request?.stateIfWithdrawn === "active";
}

export function colleagueOf({ id, agent, worktree, branch }: Intent, { summary }: Plan): Colleague {
  return { intent: id, agent, summary, worktree, branch };
}

/** An intent that has asked for nothing yet; withdrawing its first request leaves it like this. */
export function blank(claimant: Claimant, plan: Plan, now: number): Intent {
  return {
    ...claimant,
    state: "abandoned",
    plan,
    claims: [],
    request: null,
    revision: 0,
    refusal: null,
    hasChanges: false,
    changedFiles: [],
    idleUntil: null,
    handoffs: [],
    notices: [],
    waivers: [],
    createdAt: now,
  };
}

/** A new plan from an intent that is already held keeps its place in the queue. */
export function enqueue(
  intent: Intent,
  plan: Plan,
  claims: Claim[],
  ticket: number,
  now: number,
): HeldIntent {
  const place = intent.request ?? {
    ticket,
    since: now,
    stateIfWithdrawn: intent.state === "held" ? "abandoned" : intent.state,
  };
  const request = { ...place, plan, claims, conflicts: [] };
  return { ...intent, state: "held", request, refusal: null, idleUntil: null };
}

/** Once work has begun, a new plan adds to the claims: the earlier changes are still in the tree. */
export function grant(intent: HeldIntent): Intent {
  const { claims } = intent.request;
  const kept = intent.hasChanges ? intent.claims : [];
  // "Run the tests" would not tell a waiter why the kept claims are there.
  const plan = kept.length > 0 && changesNothing(intent.request.plan) ? intent.plan : intent.request.plan;
  return { ...intent, state: "active", plan, claims: uniqueClaims([...kept, ...claims]), request: null };
}

export function refuse(intent: HeldIntent, refusal: Refusal): Intent {
  return { ...intent, state: intent.request.stateIfWithdrawn, request: null, refusal };
}

/** Forgets the revision too, or asking about a cancelled amendment would find an active intent and pass. */
export function cancel(intent: Intent): Intent {
  const state = intent.request?.stateIfWithdrawn ?? intent.state;
  return { ...intent, state, request: null, refusal: null, revision: 0 };
}

export function finish(intent: Intent, state: "closed" | "abandoned"): Intent {
  // An intent that went on to make changes has been told its handoffs.
  const handoffs = intent.hasChanges ? [] : intent.handoffs;
  return {
    ...intent,
    state,
    handoffs,
    claims: [],
    request: null,
    hasChanges: false,
    idleUntil: null,
    notices: [],
  };
}
