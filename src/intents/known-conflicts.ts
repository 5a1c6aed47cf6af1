// A known conflict is a file in which two intents have both written, in different worktrees, what does not merge.
// Each of the two keeps a record of it, for as long as it is true.
import * as z from "zod";
import { unique } from "../core/text.ts";
import { otherIntentSchema } from "./verdict.ts";

/** What is known of a merge that is not clean. It is `unknown` where git could not try it, as across machines. */
export const mergeTroubleSchema = z.enum(["fails", "unknown"]);
export type MergeTrouble = z.infer<typeof mergeTroubleSchema>;

export const fileConflictSchema = z.object({
  intent: z.string(),
  path: z.string(),
  merge: mergeTroubleSchema,
  /** It is in a shared file, which holds nobody. */
  isShared: z.boolean(),
});
export type FileConflict = z.infer<typeof fileConflictSchema>;

export const knownConflictSchema = otherIntentSchema.extend(fileConflictSchema.shape);
export type KnownConflict = z.infer<typeof knownConflictSchema>;

/** The known conflicts with one other intent, in `--json` output. These names are public. */
export interface KnownConflictView {
  intent: string;
  agent: string;
  branch: string | null;
  files: string[];
  /** False if git could not try the merge. */
  certain: boolean;
}

export function viewKnownConflicts(known: KnownConflict[]): KnownConflictView[] {
  return unique(known.map(({ intent }) => intent)).map((intent) => {
    const withIt = known.filter((each) => each.intent === intent);
    const { agent, branch } = withIt.at(-1) as KnownConflict;
    const certain = withIt.some(({ merge }) => merge === "fails");
    return { intent, agent, branch, files: withIt.map(({ path }) => path), certain };
  });
}
