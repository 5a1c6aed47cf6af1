// The verdict rules for edits in one checkout. Those that need git are in master/edits.
import { type Edit, editCause, isSameFile } from "../change.ts";
import type { Claim } from "../claim.ts";
import type { EditFootprint } from "../edit-footprint.ts";
import type { Footprint } from "../footprint.ts";
import { claimsConflict, findOverlaps, isHold, type Overlap } from "./plan-overlaps.ts";

export type EditWithFootprint = Edit & EditFootprint;

/** The part of another intent's work that an edit is compared with. */
export interface ComparedWork {
  /** Where it runs, and so where its plan applies. */
  worktree: string;
  planned: Claim[];
  footprints: Footprint[];
  /** Its edits that are allowed or asked for, and perhaps not written yet. */
  edits: EditWithFootprint[];
}

/**
 * The overlap, if any, of one edit with another's work. `alreadyMine` is what the edit's author has been
 * granted, which no mere plan of another's takes back.
 */
export function findEditOverlaps(
  edit: EditWithFootprint,
  alreadyMine: Claim[],
  otherWork: ComparedWork,
): Overlap[] {
  const written = [...otherWork.footprints, ...otherWork.edits].filter((other) => isSameFile(other, edit));
  const planned = otherWork.planned.filter(
    (claim) => claim.whole || (otherWork.worktree === edit.worktree && !claimsConflict(alreadyMine, [claim])),
  );
  const theirs = [...written.flatMap(({ claims }) => claims), ...planned];
  const evidence =
    findOverlaps(edit.claims, theirs).find(isHold)?.evidence ??
    describeDiscard(edit, written) ??
    describeRace(edit, otherWork.edits);
  return evidence ? [editOverlap(edit, evidence)] : [];
}

/** An edit's overlap: a hold, or only a notice in a shared file, which everyone touches. */
export function editOverlap({ path, claims }: EditFootprint, evidence: string): Overlap {
  const severity = claims.some(({ shared }) => shared) ? "notice" : "hold";
  return { severity, evidence: evidence.replace("this plan", "this edit"), cause: editCause(path) };
}

/**
 * Evidence that the edit erases lines that the other wrote. This covers what has no symbol, such as prose.
 */
function describeDiscard(
  { path, erased }: EditWithFootprint,
  written: { wrote: string[] }[],
): string | undefined {
  const theirs = new Set(written.flatMap(({ wrote }) => wrote));
  return erased.some((mark) => theirs.has(mark))
    ? `wrote lines of ${path} that this edit discards`
    : undefined;
}

/** Evidence of two edits made from one version: the later would undo the earlier, or not find its lines. */
function describeRace(edit: EditWithFootprint, edits: EditWithFootprint[]): string | undefined {
  const races = (other: EditWithFootprint): boolean =>
    isSameFile(other, edit) &&
    contentOf(other.before) === contentOf(edit.before) &&
    (edit.overwrites || other.overwrites || other.erased.some((mark) => edit.erased.includes(mark)));
  return edits.some(races) ? `is about to write the same part of ${edit.path}` : undefined;
}

/** The hash of a version's content, which is the name of its copy. */
function contentOf(version: Edit["before"]): string | undefined {
  return version?.slice(version.lastIndexOf("/") + 1);
}
