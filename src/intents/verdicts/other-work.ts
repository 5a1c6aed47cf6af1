// Finds the work of others that a change could overlap. This is quick and usually finds none; only what it
// finds costs a parse or a merge.

import { createHash } from "node:crypto";
import * as z from "zod";
import { containsPath } from "../../core/paths.ts";
import {
  type Change,
  changeConflictSchema,
  type Edit,
  editSchema,
  isSameFile,
  type WorktreeFile,
} from "../change.ts";
import { type Claim, claimSchema } from "../claim.ts";
import { actsOnFile, footprintSchema } from "../footprint.ts";
import type { IntentLookup } from "../index/intent-index.ts";
import { mayBeTouched } from "../index/keys.ts";
import { type Intent, isGranted, isUnmerged } from "../intent.ts";
import { intentSchema } from "../intent-schema.ts";
import { isSameSite } from "../origin.ts";
import { areColleagues, mergesSubagentsItself, partyOf } from "../subagents.ts";
import { reachesPlaceOf } from "./discard-rules.ts";

/** Another intent, with only those parts of its work that bear on the call. Moves list these as `rivals`. */
export const otherWorkSchema = z.object({
  other: intentSchema,
  against: changeConflictSchema.shape.against,
  planned: z.array(claimSchema),
  footprints: z.array(footprintSchema),
  edits: z.array(editSchema),
});
export type OtherWork = z.infer<typeof otherWorkSchema>;

type Call = Pick<Change, "edits" | "discards" | "refMoves">;

/** The work to compare a call with. `renamed` are files that may be the edited ones under another name. */
export function findOtherWork(
  author: Intent,
  call: Call,
  intents: IntentLookup,
  renamed: WorktreeFile[],
): OtherWork[] {
  if (call.edits.length === 0 && call.discards.length === 0 && !call.refMoves?.length) return [];
  const matters = mattersTo(call, renamed);
  const others: OtherWork[] = [];
  for (const other of intents.lookUp(mayBeTouched(author, call, renamed))) {
    // The edits of an agent and its own subagent are compared, but only so that they can be told.
    const isTold = isApart(other, call) && !mergesSubagentsItself(author, other);
    if (partyOf(other) === partyOf(author) || !(areColleagues(other, author) || isTold)) continue;
    for (const part of partsOf(other)) {
      const discardsThere = call.discards.some(({ worktree }) => worktree === other.worktree);
      const planned = part.planned.filter(
        (claim) => (claim.whole && discardsThere) || call.edits.some((edit) => covers(other, claim, edit)),
      );
      const losesPlace =
        part.against !== "request" && isSameSite(author, other) && reachesPlaceOf(other, call);
      const footprints = losesPlace ? part.footprints : part.footprints.filter(matters);
      const edits = part.edits.filter(matters);
      if (losesPlace || planned.length + footprints.length + edits.length > 0)
        others.push({ ...part, planned, footprints, edits });
    }
  }
  return others;
}

/** A hash that differs whenever a comparison with this work could come out differently. */
export function stampOf(others: OtherWork[]): string {
  const work = others.map(({ other, ...rest }) => [other.id, other.unmerged, rest]);
  return createHash("sha1").update(JSON.stringify(work)).digest("base64url");
}

/** The files of an intent that can be half of a rename. A new one is only if its author has also removed one. */
export function renameableFiles({ footprints, pending, request }: Intent): WorktreeFile[] {
  if (pending.length === 0 && !request && !footprints.some((each) => actsOnFile(each, "create")))
    return footprints;
  const edits = [...pending, ...(request?.change ? [request.change] : [])].flatMap((change) => change.edits);
  if (footprints.some((footprint) => actsOnFile(footprint, "remove"))) return [...footprints, ...edits];
  return [
    ...footprints.filter((footprint) => !actsOnFile(footprint, "create")),
    ...edits.filter(({ before }) => before !== null),
  ];
}

/** The parts of an intent that are compared apart: its granted work, its finished work and its request. */
function partsOf(other: Intent): OtherWork[] {
  const { claims, footprints, pending, request } = other;
  const parts: OtherWork[] = [];
  if (isGranted(other)) {
    const edits = pending.flatMap((change) => change.edits);
    parts.push({ other, against: "work", planned: claims, footprints, edits });
  }
  if (isUnmerged(other)) parts.push({ other, against: "unmerged", planned: [], footprints, edits: [] });
  if (request) {
    const planned = request.change ? [] : request.claims;
    parts.push({
      other,
      against: "request",
      planned,
      footprints: [],
      edits: request.change?.edits ?? [],
    });
  }
  return parts;
}

function mattersTo({ edits, discards }: Call, renamed: WorktreeFile[]): (file: WorktreeFile) => boolean {
  return (file) =>
    discards.some(({ worktree }) => worktree === file.worktree) ||
    edits.some((edit) => sharesPath(edit, file)) ||
    renamed.some((other) => isSameFile(other, file));
}

/** Whether a call only edits, and in other worktrees than this intent's. */
function isApart({ worktree }: Intent, { edits, discards }: Call): boolean {
  return discards.length === 0 && edits.every((edit) => edit.worktree !== worktree);
}

function covers({ worktree }: Intent, { path, concept, whole }: Claim, edit: Edit): boolean {
  return Boolean(
    (whole || worktree === edit.worktree) && (!path || concept || containsPath(path, edit.path)),
  );
}

/** Whether two paths are the same, or one is a file where the other needs a folder. */
function sharesPath(a: WorktreeFile, b: WorktreeFile): boolean {
  return containsPath(a.path, b.path) || containsPath(b.path, a.path);
}
