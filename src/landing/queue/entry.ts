// What the queue keeps: an entry for each time that a branch has joined it, and a landing for each turn at it.
import * as z from "zod";
import { ExitCode } from "../../core/errors.ts";
import { processIdentitySchema } from "../../intents/process-identity.ts";
import { SANDBOX_MODES } from "../../system/sandbox/policy.ts";

/** Stands for the gate of an entry whose work a hook would not have committed. */
export const COMMIT_HOOKS = "git commit";

/** How a branch is to be landed. */
const termsSchema = z.object({
  baseBranch: z.string(),
  /** Stored without secrets, so only the process that gave a gate with one can run it. */
  gates: z.array(z.string()),
  gateTimeoutMs: z.number(),
  /** What confines the gates. Null if they run in the user's own environment. */
  sandbox: z.object({ mode: z.enum(SANDBOX_MODES), network: z.boolean() }).nullable(),
  squash: z.boolean(),
  push: z.boolean(),
  keep: z.boolean(),
});
export type Terms = z.infer<typeof termsSchema>;

/** Work that reached the base branch after an entry's branch had left it. */
const otherWorkSchema = z.object({ branch: z.string(), intents: z.array(z.string()) });
export type OtherWork = z.infer<typeof otherWorkSchema>;

const landedSchema = z.object({
  state: z.literal("landed"),
  landing: z.string(),
  /** The first commit of the base branch that has it. */
  commit: z.string(),
  files: z.array(z.string()),
  /** The files in which a merge driver left its change out. Its branch is then kept. */
  leftOut: z.array(z.string()),
  /** The gates that it passed, and those of them that had failed on the same tree before. */
  gates: z.array(z.string()),
  flakyGates: z.array(z.string()),
});
export type Landed = z.infer<typeof landedSchema>;

const standingSchema = z.discriminatedUnion("state", [
  /**
   * `parents` are the branches under it that have to land first, and are not about to. It `isBehindCommand` if it has
   * passed, and an agent's command is running in the base branch's checkout.
   */
  z.object({
    state: z.literal("waiting"),
    parents: z.array(z.string()),
    isBehindCommand: z.boolean().optional(),
  }),
  /** `gate` is running on a tree of `among` entries. If `runner` has died, the entry is only waiting. */
  z.object({
    state: z.literal("testing"),
    runner: processIdentitySchema,
    gate: z.string(),
    among: z.int(),
    since: z.number(),
  }),
  landedSchema,
  /** `account` is the failure in words, with the gate's output. */
  z.object({
    state: z.literal("failed"),
    gate: z.string(),
    account: z.string(),
    others: z.array(otherWorkSchema),
  }),
  /** It `isMarked` if the conflict is in its own files, as markers that nobody has resolved. */
  z.object({
    state: z.literal("conflict"),
    files: z.array(z.string()),
    isMarked: z.boolean().default(false),
    others: z.array(otherWorkSchema),
  }),
  /** The gate fails on the base branch alone, so the entry is not to blame. */
  z.object({ state: z.literal("red_base"), gate: z.string(), account: z.string() }),
  /** `reason` is one line for the user, with the cause and the next step. */
  z.object({ state: z.literal("blocked"), reason: z.string() }),
  z.object({ state: z.literal("undone"), landing: z.string() }),
]);
export type Standing = z.infer<typeof standingSchema>;

export const entrySchema = z.object({
  id: z.string(),
  branch: z.string(),
  /** The commit that is to land. */
  tip: z.string(),
  worktree: z.string().nullable(),
  /** tether made that worktree. */
  isOwnWorktree: z.boolean().default(false),
  /** The intents whose work is on the branch. There may be none. */
  intents: z.array(z.string()),
  /** When its work was finished, which is its place in the queue. */
  finishedAt: z.number(),
  /** The process that waits for it, if one still does. The entry outlasts that. */
  owner: processIdentitySchema.nullable(),
  terms: termsSchema,
  standing: standingSchema,
  /** When it last changed state. */
  at: z.number(),
  /** What is still to be done about its state: telling the master, and removing its worktree and branch. */
  chores: z.array(z.enum(["log", "clean up"])),
  /** Its branch's settings in git, kept for an undo once the branch has been removed. */
  branchSettings: z.array(z.tuple([z.string(), z.string()])),
});
export type Entry = z.infer<typeof entrySchema>;

/** One turn at the queue. It may move the base branch several times, or not at all, and is undone as one. */
export const landingSchema = z.object({
  id: z.string(),
  baseBranch: z.string(),
  at: z.number(),
  /** Where the base branch was, and where it was left. */
  before: z.string(),
  after: z.string(),
  gateRuns: z.int(),
  isPushed: z.boolean(),
  isUndone: z.boolean(),
  /** A move of the base branch that has begun, and by entry what it lands. After a kill, git says whether it was made. */
  move: z.object({ to: z.string(), entries: z.record(z.string(), landedSchema) }).nullable(),
});
export type Landing = z.infer<typeof landingSchema>;

/** Whether it is still in the queue. */
export function isQueued({ standing }: Entry): boolean {
  return standing.state === "waiting" || standing.state === "testing";
}

/** Whether its own work is at fault, so that an agent could mend it. */
export function isRejected({ standing }: Entry): boolean {
  return standing.state === "failed" || standing.state === "conflict";
}

/** What a command exits with when its entries have come to these states. `ready` is a preview's. */
export function exitCodeOf(standings: { state: Standing["state"] | "ready" }[]): number {
  const has = (...states: string[]): boolean => standings.some(({ state }) => states.includes(state));
  if (has("failed", "red_base")) return ExitCode.gatesFailed;
  if (has("conflict")) return ExitCode.conflict;
  return has("blocked", "waiting", "undone") ? ExitCode.usage : 0;
}
