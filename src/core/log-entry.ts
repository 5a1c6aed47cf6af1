import * as z from "zod";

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
  ]),
  actor: z.enum(["agent", "user", "master"]),
  /** The intent's state afterwards; `pending` between a submission and its verdict, which is the next entry. */
  state: z.string(),
  message: z.string(),
  detail: z.record(z.string(), z.unknown()),
});
export type LogEntry = z.infer<typeof logEntrySchema>;

export const numberedLogEntrySchema = logEntrySchema.extend({ seq: z.int() });
export type NumberedLogEntry = z.infer<typeof numberedLogEntrySchema>;
