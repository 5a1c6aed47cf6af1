import * as z from "zod";
import { landingEventSchema } from "./log/entry.ts";

/** What the queue has done with some branches. */
export const landingReportSchema = z.object({
  event: landingEventSchema,
  landing: z.string(),
  baseBranch: z.string(),
  commit: z.string().nullable(),
  /** What the log says, after each branch's name and a colon. */
  message: z.string(),
});

export const landedBranchSchema = z.object({
  branch: z.string(),
  /** Given if nothing was left out: work that had ended on the branch by then is merged, and git is not asked. */
  finishedAt: z.number().optional(),
});
