// What a shell command does to git's index and history, and whose work that would take.
import * as z from "zod";
import { otherIntentSchema } from "./verdict.ts";

/** `folder` is where git runs, and `pathspecs` are as git reads them there. None means no file. */
const onFiles = z.object({ folder: z.string(), pathspecs: z.array(z.string()) });

export const gitStepSchema = z.discriminatedUnion("kind", [
  onFiles.extend({ kind: z.literal("stage"), withNewFiles: z.boolean() }),
  onFiles.extend({ kind: z.literal("unstage") }),
  /** It commits the tracked files that match as they are in the tree, and perhaps all that is staged. */
  onFiles.extend({ kind: z.literal("commit"), withStaged: z.boolean() }),
  /** It replaces or drops the commits that `tip` has and `base` lacks. A null `base` is not known. */
  z.object({ kind: z.literal("rewrite"), folder: z.string(), tip: z.string(), base: z.string().nullable() }),
]);
export type GitStep = z.infer<typeof gitStepSchema>;

/** What some steps would take of one other intent's work. */
const takenWorkSchema = otherIntentSchema.extend({
  isLive: z.boolean(),
  /** The absolute paths of the files in which its uncommitted changes would be staged or committed. */
  files: z.array(z.string()),
  /** The ids of its commits that would be rewritten. */
  commits: z.array(z.string()),
});
export type TakenWork = z.infer<typeof takenWorkSchema>;

export const commitCheckSchema = z.object({
  taken: z.array(takenWorkSchema),
  /** The absolute paths of the asker's uncommitted files that hold nobody else's work, and of those that do. */
  ownFiles: z.array(z.string()),
  mixedFiles: z.array(z.string()),
});
export type CommitCheck = z.infer<typeof commitCheckSchema>;
