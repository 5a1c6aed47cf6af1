// What is kept of an intent, and what can be asked about one.
import * as z from "zod";
import { changeConflictSchema, changeSchema, pendingChangeSchema } from "./change.ts";
import { type Claim, claimSchema } from "./claim.ts";
import { footprintSchema } from "./footprint.ts";
import { knownConflictSchema } from "./known-conflicts.ts";
import { nameOf, originSchema } from "./origin.ts";
import { type Pause, pauseSchema } from "./pause.ts";
import { type Plan, planSchema } from "./plan.ts";
import { subagentSchema } from "./subagents.ts";
import { unmergedWorkSchema } from "./unmerged-work.ts";
import {
  baseCollisionSchema,
  conflictSchema,
  eventNoticeSchema,
  type Flaw,
  gatesSchema,
  type Handoff,
  handoffSchema,
  type OtherIntent,
  refusalSchema,
} from "./verdict.ts";
import { gistSchema } from "./verdicts/gist.ts";

/** A list that reads as empty if a stored record lacks it. */
const listOf = <T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> => z.array(item).default([]);

/** A process. Its pid alone could be reused, so `started` has its start time and its PID namespace. */
export const processIdentitySchema = z.object({ pid: z.int().positive(), started: z.string() });
export type ProcessIdentity = z.infer<typeof processIdentitySchema>;

/** Who submits a plan, and from where. */
export const claimantSchema = z.object({
  id: z.string().min(1),
  /** Its session's id. Intents of one session hold each other only as `areColleagues` says. */
  session: z.string().min(1),
  /** Set for a subagent in a worktree of its own, and for a command that is wrapped inside another. */
  subagent: subagentSchema.nullable().default(null),
  agent: z.string(),
  worktree: z.string(),
  branch: z.string().nullable(),
  owner: processIdentitySchema,
  /** Its `base_branch` setting. */
  baseBranch: z.string().nullable().default(null),
  /** Its `unmerged` setting is `hold`. */
  waitsForMerge: z.boolean().default(false),
  /** Its `unmerged` setting is `sync`. */
  syncs: z.boolean().default(false),
});
export type Claimant = z.infer<typeof claimantSchema>;

/** What a held intent waits to be granted: a plan, or one change under its plan. */
const requestSchema = z.object({
  plan: planSchema,
  claims: z.array(claimSchema),
  gists: listOf(gistSchema),
  /** The tool call that is asked for, if any. It is judged by `findings` alone, not by the plan. */
  change: changeSchema.nullable().default(null),
  findings: listOf(changeConflictSchema),
  /** The ids of unmerged intents whose work is in this one's tree already. */
  alreadyHas: listOf(z.string()),
  behind: baseCollisionSchema.nullable().default(null),
  /** The place in the queue; lower is earlier. */
  ticket: z.int(),
  since: z.number(),
  stateIfWithdrawn: z.enum(["active", "unmerged", "merged", "closed", "abandoned"]),
  conflicts: z.array(conflictSchema),
  /** The intents that have held it while they were at work. */
  waitedFor: listOf(z.string()),
  /** A count that rises when its call should be compared again, though its conflicts read the same. */
  nudges: z.int().default(0),
});
export type IntentRequest = z.infer<typeof requestSchema>;

/** A version of some work. If a sync brought it, it is in the tree for as long as HEAD descends from `commit`. */
const takenInSchema = z.object({ version: z.string(), commit: z.string().nullable() });

export const intentSchema = claimantSchema.extend({
  origin: originSchema.nullable().default(null),
  state: z.enum(["active", "held", "unmerged", "merged", "closed", "abandoned"]),
  /** The last plan granted; before any is, the first one asked for. */
  plan: planSchema,
  /** The claims that its plans have been granted and still hold. `claimsOf` adds those of its edits. */
  claims: z.array(claimSchema),
  gists: listOf(gistSchema),
  pending: listOf(pendingChangeSchema),
  footprints: listOf(footprintSchema),
  /** The last branch that it was on before this one, since it began to write. */
  formerBranch: z.string().nullable().default(null),
  /** For each worktree, what it left that is not in the base branch. */
  unmerged: listOf(unmergedWorkSchema),
  /** How and when it last stopped working. */
  ended: z.object({ at: z.number(), ending: handoffSchema.shape.ending }).nullable().default(null),
  /** What it waits for. Present exactly while it is held. */
  request: requestSchema.nullable(),
  /** The number of its latest submission, by which one that is sent again changes nothing. */
  revision: z.int(),
  /** The refusal of this revision, kept in case the shim missed it. */
  refusal: refusalSchema.nullable(),
  /** It was allowed a change, whether or not any file is known to differ. */
  hasChanges: z.boolean(),
  changedFiles: z.array(z.string()),
  /** When its claims lapse unless it carries on. Set only between turns. */
  idleUntil: z.number().nullable(),
  /** Why it waits for its user, between turns or in the middle of one. Read it with `pauseOf`. */
  pause: pauseSchema.nullable().default(null),
  gates: gatesSchema,
  handoffs: z.array(handoffSchema),
  /** The ids of the handoffs and notices that its agent has been told, for a process that takes it over. */
  heard: listOf(z.string()),
  /** The versions of others' work, and of the base branch, that are in its tree or that its user has waived. */
  takenIn: listOf(takenInSchema),
  /** The live work that overlaps its own without holding it. */
  notices: z.array(conflictSchema),
  knownConflicts: listOf(knownConflictSchema),
  alerts: listOf(eventNoticeSchema),
  /** The overlaps that no longer hold. Nobody allowed one that `isLate`: it was found with both sides written. */
  waivers: z.array(z.object({ intent: z.string(), cause: z.string(), isLate: z.boolean().optional() })),
  createdAt: z.number(),
});
export type Intent = z.infer<typeof intentSchema>;
export type HeldIntent = Intent & { request: IntentRequest };

/** The `idleUntil` of an intent whose session waits for its user, however long that takes. */
export const UNTIL_INPUT = Number.MAX_SAFE_INTEGER;

export function isHeld(intent: Intent): intent is HeldIntent {
  return intent.request !== null;
}

export function isLive(intent: Intent): boolean {
  return intent.state === "active" || intent.state === "held";
}

/** Whether a request can conflict with it: it is live, or finished and not landed. */
export function isCounted(intent: Intent): boolean {
  return isLive(intent) || intent.state === "unmerged";
}

export function awaitsInput(intent: Intent): boolean {
  return intent.idleUntil === UNTIL_INPUT;
}

export function pauseOf(intent: Intent): Pause | null {
  return awaitsInput(intent) ? "question" : intent.pause;
}

/** Whether it holds claims: it is active, or held on an amendment while it keeps what it has. */
export function isGranted(intent: Intent): boolean {
  return intent.state === "active" || intent.request?.stateIfWithdrawn === "active";
}

/** Whether it has finished work that has not landed. That stays so while it waits to carry on. */
export function isUnmerged(intent: Intent): boolean {
  return intent.state === "unmerged" || intent.request?.stateIfWithdrawn === "unmerged";
}

/** What keeps its finished or idle work from being built on, if anything does. */
export function flawOf(intent: Intent): Flaw | null {
  if (!isUnmerged(intent))
    return intent.idleUntil !== null && intent.gates === "failed" ? "failed_gates" : null;
  const ending = intent.ended?.ending ?? "finished";
  return flawOfEnding({ ending, gates: intent.gates }) ?? (isStashed(intent) ? "stashed" : null);
}

export function flawOfEnding({ ending, gates }: Pick<Handoff, "ending" | "gates">): Flaw | null {
  if (ending !== "finished") return ending === "unanswered" ? "unanswered" : "interrupted";
  return gates === "failed" ? "failed_gates" : null;
}

export function isStashed({ unmerged }: Intent): boolean {
  return unmerged.some(({ stash }) => stash);
}

export function claimsOf({ claims, footprints, pending }: Intent): Claim[] {
  return [...claims, ...[...footprints, ...pending].flatMap((work) => work.claims)];
}

/** The intent as others are told of it. Finished work is shown where it was left, not where its agent ran. */
export function asOther(intent: Intent, { summary }: Plan = intent.plan): OtherIntent {
  const { worktree, branch } = intent.unmerged[0] ?? intent;
  const developer = intent.origin && nameOf(intent.origin);
  return {
    intent: intent.id,
    agent: intent.agent,
    summary,
    worktree,
    branch,
    ...(developer && { developer }),
  };
}

export function handoffOf(intent: Intent): Handoff {
  const { at = 0, ending = "finished" } = intent.ended ?? {};
  const { id, changedFiles, gates } = intent;
  const work = { ending, changedFiles, gates };
  return { ...asOther(intent), id: `${id}@${at}`, ...work, waitedFor: false, removed: [] };
}
