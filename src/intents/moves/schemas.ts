// Every move, as data. A local master plays them itself, or sends them to a team master, so this is also all
// that can leave the machine. The moves' names and keys are sent, and cannot be renamed.
import * as z from "zod";
import {
  changeConflictSchema,
  changeSchema,
  editSchema,
  worktreeFileSchema,
  writtenEditSchema,
} from "../change.ts";
import { claimSchema } from "../claim.ts";
import { editFootprintSchema } from "../edit-footprint.ts";
import { claimantSchema, intentSchema } from "../intent-schema.ts";
import { landedBranchSchema, landingReportSchema } from "../landing-report.ts";
import { pauseSchema } from "../pause.ts";
import { planSchema } from "../plan.ts";
import { processIdentitySchema } from "../process-identity.ts";
import { unmergedWorkSchema } from "../unmerged-work.ts";
import {
  baseCollisionSchema,
  conflictSchema,
  eventNoticeSchema,
  sessionEndingSchema,
  verdictSchema,
} from "../verdict.ts";
import { gistSchema } from "../verdicts/gist.ts";
import { otherWorkSchema } from "../verdicts/other-work.ts";

const submissionSchema = z.object({
  claimant: claimantSchema,
  revision: z.int().positive(),
  plan: planSchema,
  /** False asks for a refusal in place of a hold. */
  mayWait: z.boolean(),
});
export type Submission = z.infer<typeof submissionSchema>;

/** What the registry has to say about a plan. */
const planScopeSchema = z.object({ claims: z.array(claimSchema), gists: z.array(gistSchema) });

/** A plan's scope, with the finished work that git has found in its tree already. */
const planFactsSchema = planScopeSchema.extend({ alreadyHas: z.array(z.string()) });
export type PlanFacts = z.infer<typeof planFactsSchema>;

/** What comparing a change with others' work showed. */
const changeFactsSchema = z.object({ claims: z.array(claimSchema), findings: z.array(changeConflictSchema) });
export type ChangeFacts = z.infer<typeof changeFactsSchema>;

const reportSchema = z.object({
  writes: z.array(writtenEditSchema.extend(editFootprintSchema.shape)),
  /** The calls that will write nothing more. */
  over: z.array(z.string()),
  branch: z.string().nullable(),
});
export type ChangeReport = z.infer<typeof reportSchema>;

const endingSchema = z.object({
  ending: sessionEndingSchema,
  why: z.string(),
  /** What it leaves that is not in the base branch. */
  unmerged: z.array(unmergedWorkSchema),
});

/** What has become of finished work. */
const workOutcomeSchema = z.union([
  z.object({ state: z.literal("unmerged"), unmerged: z.array(unmergedWorkSchema) }),
  z.object({ state: z.enum(["merged", "abandoned"]), why: z.string() }),
]);
export type WorkOutcome = z.infer<typeof workOutcomeSchema>;

/** Others' files that may be the edited ones under another name. */
const renamed = z.array(worktreeFileSchema);
const about = z.object({ intent: z.string() });
/** `seen` is the situation that the user was shown. The override is refused in any other. */
const overriding = about.extend({ seen: z.string().optional() });
const done = z.null();

export const moveSchemas = {
  /** The verdict that a plan already has, if any. */
  standing: { params: about.extend({ revision: z.int() }), result: verdictSchema.nullable() },
  submit: { params: submissionSchema.extend({ facts: planFactsSchema }), result: verdictSchema },
  /** The verdict that `submit` would give, and the finished work that it would pass. */
  rehearse: {
    params: claimantSchema
      .pick({ worktree: true, branch: true, waitsForMerge: true })
      .extend({ plan: planSchema, facts: planFactsSchema }),
    result: z.object({ verdict: verdictSchema, passed: z.array(conflictSchema) }),
  },
  finishedInTheWay: { params: planScopeSchema, result: z.array(intentSchema) },
  alreadyHas: { params: about.extend({ alreadyHas: z.array(z.string()) }), result: done },
  /** Says that these versions of work are in a held intent's tree, and whether a sync had to change that tree. */
  tookIn: {
    params: about.extend({
      versions: z.array(z.string()),
      commit: z.string().nullable(),
      hasChanged: z.boolean(),
    }),
    result: done,
  },
  /** Says that an intent's tree no longer has these commits, which syncs had left it at. */
  tookBack: { params: about.extend({ commits: z.array(z.string()) }), result: done },
  /** Says that an overdue sync could not be made. */
  forgoSync: { params: about, result: done },

  /**
   * Asks for one change. It is decided only if others' work is as it was when `facts` were gathered; else the
   * answer is that work, to be compared with. Null if its plan has to be submitted again.
   */
  change: {
    params: about.extend({
      revision: z.int(),
      mayWait: z.boolean(),
      change: changeSchema,
      renamed,
      behind: baseCollisionSchema.nullish(),
      facts: changeFactsSchema.extend({ stamp: z.string() }).nullable(),
    }),
    result: z.union([
      verdictSchema,
      z.object({ rivals: z.array(otherWorkSchema), stamp: z.string() }),
      z.null(),
    ]),
  },
  /** Reports what a call wrote. Answers with the positions of the writes that are this intent's doing. */
  report: { params: about.extend(reportSchema.shape), result: z.array(z.int()).nullable() },
  /** Asks for the others' work that these edits have to be compared with. */
  rivals: {
    params: about.extend({ edits: z.array(editSchema), renamed }),
    result: z.array(otherWorkSchema).nullable(),
  },
  /** Reports overlaps that were found only after the edits were made. */
  collide: { params: about.extend({ findings: z.array(changeConflictSchema) }), result: done },
  /** Says in which files, of those known, an intent still conflicts with another. */
  stillConflicts: { params: about.extend({ other: z.string(), files: z.array(z.string()) }), result: done },
  /** Leaves notices on an intent. */
  alert: { params: about.extend({ alerts: z.array(eventNoticeSchema) }), result: done },
  /** Reports a sync of an intent's worktree. `files` names some that it changed, and is empty if it changed none. */
  synced: {
    params: about.extend({
      snapshot: z.string(),
      actor: z.enum(["agent", "user"]),
      summary: z.string(),
      files: z.string(),
      hasAsked: z.boolean(),
    }),
    result: done,
  },
  /** Reports the fate of an entry of the queue. `intent` is the entry's own id if no intent worked on its branch. */
  landing: {
    params: about.extend({ ...landingReportSchema.shape, ...landedBranchSchema.shape, entry: z.string() }),
    result: done,
  },

  withdraw: { params: about.extend({ call: z.string() }), result: done },
  cancel: { params: about, result: done },
  idle: {
    params: about.extend({ releaseAfterMs: z.number().nonnegative(), pause: pauseSchema.nullish() }),
    result: done,
  },
  pause: { params: about.extend({ pause: pauseSchema.nullable() }), result: done },
  carryOn: { params: about, result: done },
  gatesRan: { params: about.extend({ gates: z.enum(["passed", "failed"]).nullable() }), result: done },
  awaitInput: { params: about, result: done },
  /** Gives an intent to `owner`. Null while a process other than `gone` has it. */
  takeOver: {
    params: about.extend({ owner: processIdentitySchema, gone: processIdentitySchema.nullable() }),
    result: z.object({ heard: z.array(z.string()) }).nullable(),
  },
  /** Ends an intent. With `ifStill`, not if it has carried on since its end was seen. */
  end: {
    params: about.extend({
      ...endingSchema.shape,
      ifStill: intentSchema.pick({ owner: true, idleUntil: true }).optional(),
    }),
    result: done,
  },
  /** Reports what has become of finished work. Ignored if the intent has ended again since `endedAt`. */
  fate: { params: about.extend({ endedAt: z.number().nullable(), fate: workOutcomeSchema }), result: done },

  allow: { params: overriding, result: intentSchema },
  replan: { params: overriding, result: intentSchema },
  cancelHold: { params: overriding, result: intentSchema },
  release: { params: overriding, result: intentSchema },
  stop: { params: about.extend({ isRunning: z.boolean() }), result: intentSchema },
};

export type Move = keyof typeof moveSchemas;
export type MoveParams<M extends Move> = z.infer<(typeof moveSchemas)[M]["params"]>;
export type MoveResult<M extends Move> = z.infer<(typeof moveSchemas)[M]["result"]>;

/** A move that reports an event. It can be played late, and its answer can be done without. */
export type EventMove = { [M in Move]: null extends MoveResult<M> ? M : never }[Move];
