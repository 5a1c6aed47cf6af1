// What a Work Thread holds. Every text in it is redacted, and on one line.
import * as z from "zod";
import { lineMarksSchema } from "../../intents/change.ts";

const state = z.enum(["active", "dormant", "completed", "dropped"]);
const stamp = { at: z.number(), sessionId: z.string().nullable() };
const entrySchema = z.object({ text: z.string(), ...stamp });

/** The user's verification, with the commands that had passed on the tree when it was given. */
const verificationSchema = z.object({ at: z.number(), tree: z.string(), commands: z.array(z.string()) });

const stepSchema = z.object({
  /** The step's number. It is never reused within a thread, so that it means the same step after a new plan. */
  id: z.int(),
  text: z.string(),
  origin: z.enum(["plan", "user"]),
  required: z.boolean(),
  state: z.enum(["open", "verified", "superseded"]),
  verification: verificationSchema.nullable(),
});

const evidenceSchema = z.object({
  command: z.string(),
  outcome: z.enum(["passed", "failed", "broken"]),
  exitCode: z.int().nullable(),
  tree: z.string().nullable(),
  output: z.string(),
  ...stamp,
});

const fingerprint = z.string().nullable();

/** One stretch of work, by which it is known whether that has been undone. See `rounds.ts`. */
const roundSchema = z.object({
  said: z.array(z.string()),
  files: z.array(
    z.object({
      path: z.string(),
      was: fingerprint,
      /** What it was before each later write of the round. */
      via: z.array(z.string()).optional(),
      became: fingerprint,
      marks: lineMarksSchema.optional(),
    }),
  ),
});

/** It is built on first use, which is after an agent has started. */
export const threadSchema = z.lazy(() =>
  z.object({
    id: z.string(),
    /** A counter that the store raises with every update. */
    version: z.int(),
    state,
    objective: z.string(),
    /** The summary of its latest plan. */
    approach: z.string().nullable(),
    requirements: z.array(z.string()),
    steps: z.array(stepSchema),
    /** The verification of the whole, for a thread with no required step. */
    verification: verificationSchema.nullable(),
    decisions: z.array(entrySchema),
    failures: z.array(entrySchema.extend({ gate: z.string().nullable(), resolvedAt: z.number().nullable() })),
    /** The latest result of each command on each tree, oldest first. */
    evidence: z.array(evidenceSchema),
    transitions: z.array(z.object({ from: state.nullable(), to: state, reason: z.string(), at: z.number() })),
    checkpoints: z.array(entrySchema.extend({ commit: z.string().nullable(), tree: z.string().nullable() })),
    handoffs: z.array(entrySchema),
    files: z.array(z.string()),
    rounds: z.array(roundSchema).default([]),
    branch: z.string().nullable(),
    worktree: z.string(),
    sessions: z.array(z.string()),
    intents: z.array(z.string()),
    /** When the user last resumed it. */
    resumedAt: z.number().nullable(),
    createdAt: z.number(),
    updatedAt: z.number(),
  }),
);

export type Thread = z.infer<typeof threadSchema>;
export type ThreadState = Thread["state"];
export type ThreadStep = z.infer<typeof stepSchema>;
export type Round = z.infer<typeof roundSchema>;
export type ThreadEvidence = z.infer<typeof evidenceSchema>;

/** Who makes a change, and when. With no session, it is the user. */
export interface Authorship {
  sessionId?: string | undefined;
  now: number;
}

export interface ThreadLocation {
  branch: string | null;
  worktree: string;
}
