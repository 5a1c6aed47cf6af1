// An extent says where a file differs from a version that teammates have too, without any of its text.
import * as z from "zod";

const blobIdSchema = z.string().regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/);

export const extentSchema = z.object({
  /** The file's blob where the worktree's branch leaves the base branch. Null if it is not there. */
  base: blobIdSchema.nullable(),
  /** The blob that would be committed after the edit. Null if the file is deleted, or it cannot be known. */
  result: blobIdSchema.nullable(),
  /** The lines of `base` that differ: from 0, without the end, so an insertion is empty. Null means all. */
  ranges: z.array(z.tuple([z.int().nonnegative(), z.int().nonnegative()])).nullable(),
});
export type Extent = z.infer<typeof extentSchema>;

export const UNMEASURED: Extent = { base: null, result: null, ranges: null };
