// What is kept of an intent.
import * as z from "zod";
import { changeConflictSchema, changeSchema, pendingChangeSchema } from "./change.ts";
import { claimSchema } from "./claim.ts";
import { footprintSchema } from "./footprint.ts";
import { knownConflictSchema } from "./known-conflicts.ts";
import { originSchema } from "./origin.ts";
import { pauseSchema } from "./pause.ts";
import { planSchema } from "./plan.ts";
import { processIdentitySchema } from "./process-identity.ts";
import { subagentSchema } from "./subagents.ts";
import { unmergedWorkSchema } from "./unmerged-work.ts";
import {
  baseCollisionSchema,
  conflictSchema,
  eventNoticeSchema,
  gatesSchema,
  handoffSchema,
  refusalSchema,
} from "./verdict.ts";
import { gistSchema } from "./verdicts/gist.ts";

/** A list that reads as empty if a stored record lacks it. */
const listOf = <T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> => z.array(item).default([]);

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
  /** Its command starts only once the plan that its user gave is granted. */
  startsOnPlan: z.boolean().optional(),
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
