// A change is one tool call that may write, as the master sees it. File contents stay out of it: a
// version is the path of a private copy, which the shim removes when the call is over.
import * as z from "zod";
import { claimSchema } from "./claim.ts";
import { discardSchema } from "./discard.ts";
import { extentSchema } from "./extent.ts";

/** Null where there is no file. */
const versionSchema = z.union([z.null(), z.literal("unknown"), z.string().startsWith("/")]);
export type Version = z.infer<typeof versionSchema>;

export const placeSchema = z.object({ worktree: z.string(), path: z.string() });
export type Place = z.infer<typeof placeSchema>;

/** It may land in another worktree than its author runs in. */
export const editSchema = placeSchema.extend({
  before: versionSchema,
  after: versionSchema,
  /** The result does not depend on what the file holds by then. */
  overwrites: z.boolean(),
  /** With a team master, the local one adds these two, as no other machine can read the versions. */
  claims: z.array(claimSchema).optional(),
  extent: extentSchema.optional(),
});
export type Edit = z.infer<typeof editSchema>;

const placedDiscardSchema = discardSchema.extend({ worktree: z.string() });
export type PlacedDiscard = z.infer<typeof placedDiscardSchema>;

export const changeSchema = z.object({
  call: z.string(),
  edits: z.array(editSchema),
  discards: z.array(placedDiscardSchema),
  /** The worktrees in which it may write anything, as a shell command may. */
  unseenIn: z.array(z.string()),
});
export type Change = z.infer<typeof changeSchema>;

/** Allowed, and not yet reported. `claims` are known only if it had a rival to be compared with. */
export const pendingChangeSchema = changeSchema.extend({ claims: z.array(claimSchema) });

export const writeSchema = editSchema.extend({
  /** `announced` was checked before it was made. The others were found afterwards, in a clean or a dirty file. */
  kind: z.enum(["announced", "fresh", "dirty"]),
});
export type Write = z.infer<typeof writeSchema>;

/** What comparing a change with one other intent showed. */
export const findingSchema = z.object({
  intent: z.string(),
  /** What it was compared with. The finding lapses when the other no longer stands that way. */
  against: z.enum(["work", "request", "unmerged"]),
  overlaps: z.array(
    z.object({ severity: z.enum(["hold", "notice"]), evidence: z.string(), cause: z.string() }),
  ),
});
export type Finding = z.infer<typeof findingSchema>;

export function isSamePlace(a: Place, b: Place): boolean {
  return a.worktree === b.worktree && a.path === b.path;
}

/** Once two edits to a file are let through, the file no longer merges; so an override covers the file. */
export function editCause(path: string): string {
  return `edit ${path}`;
}

/** Nothing for a cause that is no edit. */
export function editedPath(cause: string): string | undefined {
  return /^edit (.*)/s.exec(cause)?.[1];
}
