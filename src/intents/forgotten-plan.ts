import * as z from "zod";

/** An intent whose plans have been blanked. */
export const forgottenPlanSchema = z.object({
  intent: z.string(),
  /** Its own session, and those that were told of it. Their records may hold the same words. */
  sessions: z.array(z.string()),
});
export type ForgottenPlan = z.infer<typeof forgottenPlanSchema>;
