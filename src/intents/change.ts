// A change is one tool call that may write, as the master sees it. File contents stay out of it: a
// version is the path of a private copy, which the shim removes when the call is over.
import * as z from "zod";
import { claimSchema } from "./claim.ts";
import { discardSchema, refMoveSchema } from "./discard.ts";
import { extentSchema } from "./extent.ts";
import { type FileConflict, fileConflictSchema, mergeTroubleSchema } from "./known-conflicts.ts";

/** A version of a file: the path of its private copy, or null where there is no file. */
const versionSchema = z.union([z.null(), z.literal("unknown"), z.string().startsWith("/")]);
export type FileVersion = z.infer<typeof versionSchema>;

export const worktreeFileSchema = z.object({ worktree: z.string(), path: z.string() });
export type WorktreeFile = z.infer<typeof worktreeFileSchema>;

/** One file before and after a call. It may be in another worktree than its author runs in. */
export const editSchema = worktreeFileSchema.extend({
  before: versionSchema,
  after: versionSchema,
  /** The result does not depend on what the file holds by then. */
  overwrites: z.boolean(),
  /** The edit's claims and extent. The local master adds them for a team, which cannot read the versions. */
  claims: z.array(claimSchema).optional(),
  extent: extentSchema.optional(),
});
export type Edit = z.infer<typeof editSchema>;

const worktreeDiscardSchema = discardSchema.extend({
  worktree: z.string(),
  /** It takes the worktree itself away, or the git folder that all worktrees share. */
  removes: z.enum(["worktree", "repository"]).optional(),
  /** It may be another worktree that it takes: only the running shell knows. */
  isUnsure: z.boolean().optional(),
});
export type WorktreeDiscard = z.infer<typeof worktreeDiscardSchema>;

const worktreeRefMoveSchema = refMoveSchema.extend({ worktree: z.string() });
export type WorktreeRefMove = z.infer<typeof worktreeRefMoveSchema>;

export const changeSchema = z.object({
  call: z.string(),
  edits: z.array(editSchema),
  discards: z.array(worktreeDiscardSchema),
  refMoves: z.array(worktreeRefMoveSchema).optional(),
  /** It only adds entries to the stash, or it takes some. */
  stash: z.enum(["adds", "takes"]).optional(),
  /** Nobody is at a terminal to allow it. */
  isUnattended: z.boolean().optional(),
  /** The worktrees in which it may write anything, as a shell command may. */
  unseenIn: z.array(z.string()),
});
export type Change = z.infer<typeof changeSchema>;

/** A change that is allowed and not yet reported. It has `claims` only if it was compared with other work. */
export const pendingChangeSchema = changeSchema.extend({
  claims: z.array(claimSchema),
  /** The conflicts that there will be once it is written. */
  conflicts: z.array(fileConflictSchema).optional(),
});

/** An edit that has been made, as the shim reports it. */
export const writtenEditSchema = editSchema.extend({
  /** `announced` was checked before it was made. The others were found afterwards, in a clean or a dirty file. */
  kind: z.enum(["announced", "fresh", "dirty"]),
});
export type WrittenEdit = z.infer<typeof writtenEditSchema>;

/** The overlaps between a change and one other intent. A request stores these as `findings`. */
export const changeConflictSchema = z.object({
  intent: z.string(),
  /** The part of the other that was compared. The overlaps count only while the other still has that part. */
  against: z.enum(["work", "request", "unmerged"]),
  overlaps: z.array(
    z.object({
      severity: z.enum(["hold", "notice"]),
      evidence: z.string(),
      cause: z.string(),
      merge: mergeTroubleSchema.optional(),
    }),
  ),
});
export type ChangeConflict = z.infer<typeof changeConflictSchema>;

/** The conflicts that a change has, or will have once it is written. What another has only asked for is none yet. */
export function fileConflictsIn(findings: ChangeConflict[]): FileConflict[] {
  return findings
    .filter(({ against }) => against !== "request")
    .flatMap(({ intent, overlaps }) =>
      overlaps.flatMap(({ cause, merge, severity }): FileConflict[] => {
        const path = editedPath(cause);
        return path && merge ? [{ intent, path, merge, isShared: severity === "notice" }] : [];
      }),
    );
}

/** The worktrees that a change may write in. */
export function worktreesOf({ unseenIn, edits }: Change): string[] {
  return [...new Set([...unseenIn, ...edits.map(({ worktree }) => worktree)])];
}

export function isSameFile(a: WorktreeFile, b: WorktreeFile): boolean {
  return a.worktree === b.worktree && a.path === b.path;
}

/**
 * The cause of an overlap between edits. It names the whole file, so that an override covers the file: once
 * two edits are let through, it no longer merges.
 */
export function editCause(path: string): string {
  return `edit ${path}`;
}

/** The path in an `editCause`, or nothing for any other cause. */
export function editedPath(cause: string): string | undefined {
  return /^edit (.*)/s.exec(cause)?.[1];
}

export const lineMarksSchema = z.record(z.enum(["added", "removed", "words"]), z.array(z.int()));
