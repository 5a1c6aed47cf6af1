// What shims and commands say to their clone's master.
import * as z from "zod";
import { changeSchema, lineMarksSchema, worktreeFileSchema, writtenEditSchema } from "../intents/change.ts";
import { declaredConceptSchema } from "../intents/claim.ts";
import { forgottenPlanSchema } from "../intents/forgotten-plan.ts";
import { commitCheckSchema, gitStepSchema } from "../intents/git-steps.ts";
import { claimantSchema, intentSchema } from "../intents/intent-schema.ts";
import { landedBranchSchema, landingReportSchema } from "../intents/landing-report.ts";
import { logAuditSchema, numberedLogEntrySchema } from "../intents/log/entry.ts";
import { lossNoticeSchema } from "../intents/losses/loss.ts";
import type { MergeState } from "../intents/merge-state.ts";
import { pauseSchema } from "../intents/pause.ts";
import { planSchema } from "../intents/plan.ts";
import { processIdentitySchema } from "../intents/process-identity.ts";
import {
  busySchema,
  conflictSchema,
  eventNoticeSchema,
  otherInCheckoutSchema,
  sessionEndingSchema,
  verdictSchema,
} from "../intents/verdict.ts";
import type { ParamsOf, ResultOf } from "./frames.ts";
import { openingOperations } from "./opening.ts";
import { restoreViewSchema, snapshotViewSchema, syncUndoingSchema } from "./snapshot-views.ts";
import { syncOperations } from "./sync-operations.ts";

export const MAX_FRAME_BYTES = 1024 * 1024;

const contextSchema = z.object({
  worktree: z.string(),
  cwd: z.string(),
  editsAreSeen: z.boolean(),
  sharedFiles: z.array(z.string().min(1)),
  concepts: z.array(declaredConceptSchema),
});

const conceptSchema = z.object({
  name: z.string(),
  domain: z.string(),
  kind: z.string(),
  files: z.array(z.string()),
  symbols: z.array(z.string()),
  contract: z.string(),
});

const claimedConceptSchema = conceptSchema.pick({ name: true, kind: true, files: true }).extend({
  /** Its symbols that match the search. */
  matches: z.array(z.string()),
  /** The ids of the intents that claim it. */
  claimants: z.array(z.string()),
});

const mergeStateSchema = z.object({
  committed: z.boolean().nullable(),
  stacked_on: z.array(z.string()),
  behind: z.int().nullable(),
  would_merge: z.boolean().nullable(),
  merge_conflicts: z.array(z.string()),
  conflict_markers: z.array(z.string()),
}) satisfies z.ZodType<MergeState>;

/** All of an intent's notices, and the losses that it has not been told of. */
const noticesSchema = z.object({ alerts: z.array(eventNoticeSchema), losses: z.array(lossNoticeSchema) });

const ownIntent = z.object({ intent: z.string() });
const anyIntent = z.object({ idPrefix: z.string().min(1) });
/** `seen` is the situation that the user was shown: see `situationOf`. */
const overriding = anyIntent.extend({ seen: z.string().optional() });
const done = z.null();

export const operations = {
  ...openingOperations,
  /** Submits a plan, or asks again about one. Never blocks: a held shim asks again when woken. */
  admit: {
    params: z.object({
      claimant: claimantSchema,
      revision: z.int().positive(),
      plan: planSchema,
      /**
       * Plans that are claimed as well, though only `plan` is shown: a subagent's, or an agent's beside its
       * user's.
       */
      alongside: z.array(planSchema),
      context: contextSchema,
      mayWait: z.boolean(),
      /** The tool call that will run at once if the verdict is continue. */
      change: changeSchema.optional(),
    }),
    result: verdictSchema.or(busySchema),
  },
  /** Has a snapshot taken, as an allowed call is about to run. `planned` are the files that its plan names. */
  begin: {
    params: z.object({
      claimant: claimantSchema,
      change: changeSchema,
      /** Its command or its tool, without secrets. Null for an edit. */
      command: z.string().nullable(),
      planned: z.array(z.string()),
      /** Its edits have been made already, by a call that a hook altered. */
      isWritten: z.boolean().optional(),
      context: contextSchema,
    }),
    result: z.object({ losses: z.array(lossNoticeSchema) }).or(busySchema),
  },
  /** Reports the edits that calls have made, and has the tree compared for their other writes, which are `found`. */
  changed: {
    params: ownIntent.extend({
      writes: z.array(writtenEditSchema),
      /** The calls that will write nothing more. */
      over: z.array(z.string()),
      branch: z.string().nullable(),
      context: contextSchema,
    }),
    result: noticesSchema
      .extend({
        found: z.array(
          worktreeFileSchema.extend({ was: z.string().nullable(), marks: lineMarksSchema.optional() }),
        ),
        branch: z.string().nullable(),
      })
      .or(busySchema),
  },
  alerts: { params: ownIntent, result: noticesSchema },
  /** The part of another intent's finished work that bears on this one, as a diff. */
  diff: { params: ownIntent.extend({ of: z.string() }), result: z.string() },
  /** What was decided and what failed in that intent's thread, a line each, as of now. */
  lessons: { params: z.object({ of: z.string() }), result: z.array(z.string()) },
  tookIn: {
    params: ownIntent.extend({
      versions: z.array(z.string()),
      commit: z.string().nullable(),
      hasChanged: z.boolean(),
    }),
    result: done,
  },
  /** Says that an overdue sync could not be made, so the call goes on without it. */
  forgoSync: { params: ownIntent, result: done },
  withdraw: { params: ownIntent.extend({ call: z.string() }), result: done },
  cancel: { params: ownIntent, result: done },
  idle: {
    params: ownIntent.extend({ releaseAfterMs: z.number().nonnegative(), pause: pauseSchema.nullish() }),
    result: done,
  },
  /** Begins a pause that has no time limit, or with null ends it. */
  pause: { params: ownIntent.extend({ pause: pauseSchema.nullable() }), result: done },
  carryOn: { params: ownIntent, result: done },
  /** Reports how its gates ran. Null takes back a pass. */
  gatesRan: { params: ownIntent.extend({ gates: z.enum(["passed", "failed"]).nullable() }), result: done },
  /** The other sessions that have live edits in this checkout. */
  neighbours: {
    params: z.object({ session: z.string(), worktree: z.string() }),
    result: z.array(otherInCheckoutSchema),
  },
  /** Finds the other sessions' work that a call would stage, commit or rewrite in one checkout. */
  checkCommit: {
    params: z.object({
      call: z.string(),
      session: z.string(),
      checkout: z.string(),
      steps: z.array(gitStepSchema),
    }),
    result: commitCheckSchema.or(busySchema),
  },
  /** Says that a call is about to make a commit in each of `checkouts` or, with none, that it is over. */
  expectCommits: {
    params: ownIntent.extend({ call: z.string(), session: z.string(), checkouts: z.array(z.string()) }),
    result: done,
  },
  /** Says that the intent's process is about to go, and its session to wait for the user. */
  awaitInput: { params: ownIntent, result: done },
  /** Makes an intent this process's, if there is one. Busy while another process is still at work on it. */
  takeOver: {
    params: ownIntent.extend({ owner: processIdentitySchema }),
    result: z.object({ heard: z.array(z.string()) }).or(busySchema),
  },
  end: { params: ownIntent.extend({ ending: sessionEndingSchema }), result: done },
  /** Says that a subagent's finished work no longer counts as its own: its parent has taken it, or has dropped it. */
  retire: { params: ownIntent.extend({ isTaken: z.boolean() }), result: done },

  check: {
    params: claimantSchema
      .pick({ branch: true, waitsForMerge: true })
      .extend({ plan: planSchema, context: contextSchema }),
    result: z
      .object({
        verdict: z.enum(["continue", "hold"]),
        concepts: z.array(z.string()),
        files: z.array(z.string()),
        claims: z.array(z.string()),
        conflicts: z.array(conflictSchema),
        notices: z.array(conflictSchema),
      })
      .or(busySchema),
  },
  /** Lists intents. With `idPrefix`, one or none. */
  status: {
    params: z.object({ idPrefix: z.string().min(1).optional(), all: z.boolean() }),
    result: z.array(intentSchema),
  },
  /** Done once finished work stands as git has it, which `status` does not wait for. The same `job` asks again. */
  review: { params: z.object({ job: z.string() }), result: done.or(busySchema) },
  /** By intent, for the live and unmerged ones that have work in this clone. The same `job` asks again. */
  mergeStates: {
    params: z.object({ job: z.string() }),
    result: z.object({ states: z.record(z.string(), mergeStateSchema) }).or(busySchema),
  },
  log: {
    params: z.object({ idPrefix: z.string().min(1).optional(), limit: z.int().positive() }),
    result: z.array(numberedLogEntrySchema),
  },
  /** Blanks an ended intent's plans. Null if there is no such intent. */
  forget: { params: anyIntent, result: forgottenPlanSchema.nullable() },
  verifyLog: { params: z.object({}), result: logAuditSchema.or(busySchema) },
  allow: { params: overriding, result: intentSchema },
  replan: { params: overriding, result: intentSchema },
  cancelHold: { params: overriding, result: intentSchema },
  release: { params: overriding, result: intentSchema },
  stop: { params: anyIntent, result: intentSchema },

  snapshots: {
    params: z.object({ idPrefix: z.string().optional(), limit: z.int().positive() }),
    result: z.array(snapshotViewSchema),
  },
  /** Keeps a worktree as it is, in a snapshot with the id of the run that is about to start there. */
  keepStart: { params: z.object({ run: z.string(), worktree: z.string() }), result: done.or(busySchema) },
  /**
   * Writes the uncommitted files of a run's starting tree into a worktree, or with null only checks that it could.
   * Answers with that tree's commits, by repository: `.` and the folder of each submodule.
   */
  restoreStart: {
    params: z.object({ run: z.string(), into: z.string().nullable() }),
    result: z.object({ commits: z.record(z.string(), z.string().nullable()) }).or(busySchema),
  },
  /** When the loss or the sync came about that `undo` would take back by default. */
  lastUndoableAt: { params: z.object({}), result: z.number().nullable() },
  /** The snapshot of the latest loss or sync in one worktree that can be taken back, and when that came about. */
  lastUndoableIn: {
    params: z.object({ worktree: z.string() }),
    result: z.object({ id: z.string(), at: z.number() }).nullable(),
  },
  undo: {
    params: z.object({ idPrefix: z.string().optional(), dryRun: z.boolean() }),
    result: z.union([restoreViewSchema, syncUndoingSchema, busySchema]),
  },
  /** Takes out the changes of the intent or the session with this whole id. */
  revert: { params: z.object({ id: z.string() }), result: z.array(restoreViewSchema).or(busySchema) },
  ...syncOperations,
  /**
   * Logs what the queue has done. Asking again changes nothing, so ask again after a team master's outage, in which it
   * fails. Report an undo once its branches are back.
   */
  landing: {
    params: landingReportSchema.extend({
      entries: z.array(landedBranchSchema.extend({ id: z.string(), intents: z.array(z.string()) })),
    }),
    result: done,
  },

  concepts: { params: z.object({ context: contextSchema }), result: z.array(conceptSchema).or(busySchema) },
  /** The first concepts that have a text, with who claims them. `intents` has those, and is null in an outage. */
  conceptClaims: {
    params: z.object({ context: contextSchema, text: z.string(), limit: z.int().positive() }),
    result: z
      .object({ concepts: z.array(claimedConceptSchema), intents: z.array(intentSchema).nullable() })
      .or(busySchema),
  },
  declareConcept: { params: declaredConceptSchema, result: done },
  /** Removes a declared concept, and answers whether there was one. */
  removeConcept: { params: z.object({ name: z.string() }), result: z.boolean() },
};

export type Operation = keyof typeof operations;
export type OperationParams<O extends Operation> = ParamsOf<typeof operations, O>;
export type OperationResult<O extends Operation> = ResultOf<typeof operations, O>;
