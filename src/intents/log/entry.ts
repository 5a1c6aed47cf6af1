import * as z from "zod";

/** The state in an entry about a branch that no intent worked on. Its `intent` is the id of its entry in the queue. */
export const NO_INTENT = "none";

export const landingEventSchema = z.enum(["land", "fail", "undo"]);

export const logEntrySchema = z.object({
  at: z.number(),
  intent: z.string(),
  event: z.enum([
    "submit",
    "continue",
    "hold",
    "refuse",
    "cancel",
    "allow",
    "replan",
    "release",
    "stop",
    "idle",
    "resume",
    "verify",
    "close",
    "collide",
    "merge",
    "abandon",
    "lapse",
    "upgrade",
    "forget",
    "sync",
    ...landingEventSchema.options,
  ]),
  actor: z.enum(["agent", "user", "master"]),
  /** The user who acted, or whose agent did. Null when the master acts by itself. */
  who: z.string().nullable().default(null),
  /** The intent's state afterwards; `pending` between a submission and its verdict, which is the next entry. */
  state: z.string(),
  message: z.string(),
  detail: z.record(z.string(), z.unknown()),
});
export type LogEntry = z.infer<typeof logEntrySchema>;

export const numberedLogEntrySchema = logEntrySchema.extend({ seq: z.int(), hash: z.string() });
export type NumberedLogEntry = z.infer<typeof numberedLogEntrySchema>;

/** An entry as a store holds it. That may have been tampered with, so no schema has vouched for it. */
export type StoredEntry = Omit<NumberedLogEntry, "event" | "actor" | "detail"> & {
  event: string;
  actor: string;
  detail: unknown;
};

export const logAuditSchema = z.object({
  entries: z.int(),
  intents: z.int(),
  /** The last entry's hash. Kept elsewhere, it shows later that nothing before it was rewritten. */
  head: z.string().nullable(),
  /** What is wrong with the log. Empty if all is well. */
  problems: z.array(z.string()),
});
export type LogAudit = z.infer<typeof logAuditSchema>;
