import * as z from "zod";

/** Another intent, as far as someone who meets it needs to know. */
const colleagueSchema = z.object({
  intent: z.string(),
  agent: z.string(),
  summary: z.string(),
  worktree: z.string(),
  branch: z.string().nullable(),
});
export type Colleague = z.infer<typeof colleagueSchema>;

export const conflictSchema = colleagueSchema.extend({
  /** What the other intent does: "also changes lib/a.js#parse". */
  evidence: z.string(),
  /** `queued` has no claim on it yet, but asked first. */
  activity: z.enum(["working", "idle", "queued"]),
});
export type Conflict = z.infer<typeof conflictSchema>;

export const handoffSchema = colleagueSchema.extend({
  /** Unique among an intent's handoffs, so that each is told once. */
  id: z.string(),
  ending: z.enum(["finished", "interrupted"]),
  changedFiles: z.array(z.string()),
});
export type Handoff = z.infer<typeof handoffSchema>;

export const refusalSchema = z.object({
  verdict: z.literal("refuse"),
  cause: z.enum([
    "overlap", // The request asked not to be held.
    "replan", // The user ran `tether replan`.
    "deadlock", // Waiting would have closed a cycle.
    "released", // The user ran `tether release`.
  ]),
  conflicts: z.array(conflictSchema),
});
export type Refusal = z.infer<typeof refusalSchema>;

const continueSchema = z.object({
  verdict: z.literal("continue"),
  files: z.array(z.string()),
  handoffs: z.array(handoffSchema),
  notices: z.array(conflictSchema),
});
export type Continue = z.infer<typeof continueSchema>;

const holdSchema = z.object({ verdict: z.literal("hold"), conflicts: z.array(conflictSchema) });

export const verdictSchema = z.discriminatedUnion("verdict", [continueSchema, holdSchema, refusalSchema]);
export type Verdict = z.infer<typeof verdictSchema>;
