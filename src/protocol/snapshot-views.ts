// Snapshots and restores as the master shows them.
import * as z from "zod";

export const snapshotViewSchema = z.object({
  id: z.string(),
  at: z.number(),
  worktree: z.string(),
  before: z.enum(["call", "change", "put back", "undo", "revert", "sync", "run"]),
  agent: z.string().nullable(),
  intent: z.string().nullable(),
  command: z.string().nullable(),
  /** The only files that could be changed next. Null if any could. */
  paths: z.array(z.string()).nullable(),
  /** The files that undoing it writes to. None if it would restore all that it holds. */
  erased: z.array(z.string()),
  /** What the sync did that came next, or its undoing. Null for any other snapshot. */
  sync: z.string().nullable(),
  /** Given only for a snapshot that was asked for by its id. */
  files: z.array(z.object({ path: z.string(), state: z.enum(["kept", "deleted", "not kept"]) })).optional(),
  staged: z.record(z.string(), z.string()).optional(),
});
export type SnapshotView = z.infer<typeof snapshotViewSchema>;

const restoredFileSchema = z.object({
  path: z.string(),
  change: z.enum(["create", "change", "remove", "none"]),
  how: z.enum([
    "whole",
    "both", // Newer lines are in the same place, and stay beside those that come back.
    "replaced", // A newer version that cannot be merged gives way.
    "left", // Some or all of the change could not be made.
    "blocked", // The file could not be written.
  ]),
});
export type RestoredFile = z.infer<typeof restoredFileSchema>;

export const restoreViewSchema = z.object({
  worktree: z.string(),
  /** The snapshot that is undone. Null for a revert. */
  snapshot: z.string().nullable(),
  files: z.array(restoredFileSchema),
  /** After a revert: those of the files that still have staged changes. */
  staged: z.array(z.string()).optional(),
  /** The snapshot that takes this back. Null if nothing was written. */
  undo: z.string().nullable(),
});
export type RestoreView = z.infer<typeof restoreViewSchema>;

/** A sync to take back. The user's own process does that, with this `token`, as it runs their git hooks and filters. */
export const syncUndoingSchema = z.object({ worktree: z.string(), snapshot: z.string(), token: z.string() });
export type SyncUndoing = z.infer<typeof syncUndoingSchema>;
