// The verdict on a plan or a change, and what it can carry: conflicts, handoffs and notices.
import * as z from "zod";
import { pauseSchema } from "./pause.ts";

/** Another intent, as far as someone who meets it needs to know. */
export const otherIntentSchema = z.object({
  intent: z.string(),
  agent: z.string(),
  summary: z.string(),
  worktree: z.string(),
  branch: z.string().nullable(),
  /** Whose it is. Set only with a team master. */
  developer: z.string().optional(),
});
export type OtherIntent = z.infer<typeof otherIntentSchema>;

/** What keeps work that is at rest from being built on. */
const flawSchema = z.enum(["interrupted", "unanswered", "failed_gates", "stashed"]);
export type Flaw = z.infer<typeof flawSchema>;

export const conflictSchema = otherIntentSchema.extend({
  /** What the other intent does: "also changes lib/a.js#parse". */
  evidence: z.string(),
  /** `queued` has no claim on it yet, but asked first. `unmerged` has finished, in another tree. */
  activity: z.enum(["working", "idle", "queued", "unmerged"]),
  /** Why it waits for its user, if it does. */
  paused: pauseSchema.optional(),
  flaw: flawSchema.optional(),
  /** Its work is finished and would be discarded, so only the user can end the hold. */
  discarded: z.boolean().optional(),
});
export type Conflict = z.infer<typeof conflictSchema>;

/** How the gates last ran. Null if they have not, or if their pass was followed by a change. */
export const gatesSchema = z.enum(["passed", "failed"]).nullable().default(null);

/**
 * Another intent with live edits in the same checkout. `files` leaves out those that the caller changed too.
 */
export const otherInCheckoutSchema = otherIntentSchema.extend({
  files: z.array(z.string()),
  /** A digest that differs whenever its edits do. */
  state: z.string(),
});
export type OtherInCheckout = z.infer<typeof otherInCheckoutSchema>;

export const sessionEndingSchema = z.enum(["finished", "interrupted"]);
export type SessionEnding = z.infer<typeof sessionEndingSchema>;

export const handoffSchema = otherIntentSchema.extend({
  /** An id that is unique among an intent's handoffs, so that each is told once. */
  id: z.string(),
  /** `unanswered` ended while its question to its user stood. */
  ending: sessionEndingSchema.or(z.enum(["lapsed", "unanswered"])),
  changedFiles: z.array(z.string()),
  /** False if the work had already finished when it was met. */
  waitedFor: z.boolean().default(true),
  /** What it removed that the plan needs. */
  removed: z.array(z.string()).default([]),
  /** The work is in its reader's tree. */
  isInTree: z.boolean().optional(),
  gates: gatesSchema,
});
export type Handoff = z.infer<typeof handoffSchema>;

/** A notice of something that has happened. It holds nobody. Intents and verdicts list these as `alerts`. */
export const eventNoticeSchema = otherIntentSchema.extend({
  id: z.string(),
  kind: z.enum([
    "contract", // A symbol that the reader uses has a new signature, or is gone.
    "collision", // A shell command's write overlaps live work.
    "conflict", // An edit that is never held overlaps the other's work.
    "unmergeable", // The two have written what does not merge.
    "behind", // The reader was allowed a change that collides with commits of the base branch, as `evidence` says.
    "lapse", // The reader's own lease has lapsed.
    "sync", // A sync has changed the files that `evidence` names, in the reader's own worktree.
  ]),
  evidence: z.string(),
});
export type EventNotice = z.infer<typeof eventNoticeSchema>;

export const refusalSchema = z.object({
  verdict: z.literal("refuse"),
  cause: z.enum([
    "overlap", // The request asked not to be held.
    "replan", // The user ran `tether replan`.
    "deadlock", // Waiting would have closed a cycle.
    "released", // The user cancelled the wait.
    "removed", // Finished work removed something that the plan needs.
    "discard", // The call would discard finished work, and no user is there to allow that.
  ]),
  conflicts: z.array(conflictSchema),
  handoffs: z.array(handoffSchema).optional(),
});
export type Refusal = z.infer<typeof refusalSchema>;

const continueSchema = z.object({
  verdict: z.literal("continue"),
  files: z.array(z.string()),
  handoffs: z.array(handoffSchema),
  notices: z.array(conflictSchema),
  alerts: z.array(eventNoticeSchema),
});
export type Continue = z.infer<typeof continueSchema>;

/** Commits on the base branch that a tree lacks, and that a change there collides with. */
export const baseCollisionSchema = z.object({
  /** The base branch, as `main`, or as `origin/main` if the commits are only on a remote. */
  branch: z.string(),
  tip: z.string(),
  /** What the base has done, to follow its name: "has changed lib/a.js#parse". */
  evidence: z.string(),
});
export type BaseCollision = z.infer<typeof baseCollisionSchema>;

/** All that is in a held intent's way, where a sync could bring it into that intent's tree. */
const lackingSchema = z.object({
  work: z.array(z.object({ intent: z.string(), version: z.string() })),
  base: baseCollisionSchema.nullable(),
  /** Some of that work holds only for the sake of an overdue sync. */
  isOverdue: z.boolean().optional(),
});
export type Lacking = z.infer<typeof lackingSchema>;

const holdSchema = z.object({
  verdict: z.literal("hold"),
  conflicts: z.array(conflictSchema),
  lacking: lackingSchema.optional(),
  /** What keeps the master from recording the end of work that is over. */
  fault: z.string().optional(),
});

/** No verdict yet: the master is still at work on it, and is to be asked again. */
export const busySchema = z.object({
  verdict: z.literal("busy"),
  reason: z.string(),
  /** The team master is away, which may last. */
  isOutage: z.boolean().optional(),
});
export type Busy = z.infer<typeof busySchema>;

export const verdictSchema = z.discriminatedUnion("verdict", [continueSchema, holdSchema, refusalSchema]);
export type Verdict = z.infer<typeof verdictSchema>;
