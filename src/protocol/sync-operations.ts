// What a process says to the master before and after it syncs a worktree.
import * as z from "zod";
import { processIdentitySchema } from "../intents/process-identity.ts";
import { busySchema } from "../intents/verdict.ts";

/** The agent on whose behalf a sync runs. */
export const askerSchema = z.object({ intent: z.string(), session: z.string() });
export type Asker = z.infer<typeof askerSchema>;

export const syncOperations = {
  /** Has a snapshot taken, which gets this `id`, and the tree kept still until `endSync` or the owner's death. */
  beginSync: {
    params: z.object({
      id: z.string(),
      worktree: z.string(),
      owner: processIdentitySchema,
      /** Null for the user. */
      asker: askerSchema.nullable(),
      /** The snapshot of the sync that this one takes back, if it does. */
      undoes: z.string().nullable(),
    }),
    /** `blockedBy` says why the sync may not begin. */
    result: z.object({ blockedBy: z.string().nullable() }).or(busySchema),
  },
  endSync: {
    params: z.object({
      id: z.string(),
      worktree: z.string(),
      ending: z.union([
        z.enum(["unchanged", "failed"]),
        /** `files` names some of those that differ now, and is empty if none does. `conflicts` have markers. */
        z.object({
          summary: z.string(),
          files: z.string(),
          conflicts: z.array(z.string()),
          undo: z.string().nullable(),
        }),
      ]),
    }),
    result: z.null().or(busySchema),
  },
};
