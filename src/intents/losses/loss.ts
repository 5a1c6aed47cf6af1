// A loss is uncommitted work that has left a tree, and not by its author's hand.
import * as z from "zod";
import { otherIntentSchema } from "../verdict.ts";

export const lossOutcomeSchema = z.enum([
  "put back",
  "unclear", // It is not known who erased it, so the tree was left.
  "blocked", // Something else is where the file was, so the tree was left.
  "allowed", // The user allowed the command.
  "user's", // It was the user's own work, and theirs to bring back.
  "not kept", // The file was too large for a snapshot.
  "committed", // It is still in the tree, but in a commit that its author did not make.
]);
export type LossOutcome = z.infer<typeof lossOutcomeSchema>;

/** A loss as a session is told of it. */
export const lossNoticeSchema = z.object({
  id: z.string(),
  /** The snapshot whose undoing brings the work back. */
  snapshot: z.string(),
  outcome: lossOutcomeSchema,
  files: z.array(z.string()),
  /** Whether the reader made the call, or wrote the work. */
  role: z.enum(["eraser", "victim"]),
  /** The intent in the other role. Null for the user's work, and if no call was running. */
  other: otherIntentSchema.nullable(),
  /** The commands that were running. None for an edit. */
  commands: z.array(z.string()),
  /** Two commands were running when the work was written, so it may not be the victim's. */
  isAuthorUnsure: z.boolean(),
  /** The snapshot of the lines that gave way when the work was put back, if any did. */
  replaced: z.string().nullable(),
  /** The commit of the stash entry that the call made, if it made one. */
  stash: z.string().nullable().default(null),
});
export type LossNotice = z.infer<typeof lossNoticeSchema>;
