// Who could collide with a tool call. Quick, and usually nobody: only a rival costs a parse or a merge.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Change, Edit, Finding, Place } from "../../core/change.ts";
import type { Claim } from "../../core/claim.ts";
import { actsOnFile, type Footprint } from "../../core/footprint.ts";
import { type Intent, isGranted, isUnmerged } from "../../core/intent.ts";
import { containsPath } from "../../core/paths.ts";

/** Another intent, with only those parts of its work that bear on the call. */
export interface Rival {
  other: Intent;
  against: Finding["against"];
  planned: Claim[];
  footprints: Footprint[];
  edits: Edit[];
}

type Call = Pick<Change, "edits" | "discards">;

export function findRivals(author: Intent, call: Call, intents: readonly Intent[]): Rival[] {
  if (call.edits.length === 0 && call.discards.length === 0) return [];
  return intents
    .filter(({ session }) => session !== author.session)
    .flatMap(standingsOf)
    .map((rival) => narrow(rival, call))
    .filter(({ planned, footprints, edits }) => planned.length + footprints.length + edits.length > 0);
}

/** Differs whenever a comparison with these rivals could come out differently. */
export function stampOf(rivals: Rival[]): string {
  return JSON.stringify(rivals.map(({ other, ...work }) => [other.id, other.unmerged, work]));
}

function standingsOf(other: Intent): Rival[] {
  const { claims, footprints, pending, request } = other;
  const standings: Rival[] = [];
  if (isGranted(other)) {
    const edits = pending.flatMap((change) => change.edits);
    standings.push({ other, against: "work", planned: claims, footprints, edits });
  }
  if (isUnmerged(other)) standings.push({ other, against: "unmerged", planned: [], footprints, edits: [] });
  if (request) {
    const planned = request.change ? [] : request.claims;
    standings.push({
      other,
      against: "request",
      planned,
      footprints: [],
      edits: request.change?.edits ?? [],
    });
  }
  return standings;
}

function narrow(rival: Rival, { edits, discards }: Call): Rival {
  const { other, footprints } = rival;
  // A new file can only be half of a rename if its author has also removed one.
  const removesFiles = footprints.some((footprint) => actsOnFile(footprint, "remove"));
  const matters = (place: Place, isBrandNew: boolean): boolean =>
    discards.some(({ worktree }) => worktree === place.worktree) ||
    edits.some((edit) => sharesPath(edit, place) || (!isBrandNew && mayBeRenamed(edit, place)));
  const covers = ({ path, concept, whole }: Claim, edit: Edit): boolean =>
    (whole || other.worktree === edit.worktree) && Boolean(!path || concept || containsPath(path, edit.path));
  return {
    ...rival,
    planned: rival.planned.filter((claim) => edits.some((edit) => covers(claim, edit))),
    footprints: footprints.filter((each) => matters(each, actsOnFile(each, "create") && !removesFiles)),
    edits: rival.edits.filter((edit) => matters(edit, edit.before === null && !removesFiles)),
  };
}

/** One path, or a file where the other needs a folder. */
function sharesPath(a: Place, b: Place): boolean {
  return containsPath(a.path, b.path) || containsPath(b.path, a.path);
}

/** Each worktree lacks the other's file, so the two may be one. */
function mayBeRenamed(a: Place, b: Place): boolean {
  return a.worktree !== b.worktree && !isPresent(a.worktree, b.path) && !isPresent(b.worktree, a.path);
}

function isPresent(worktree: string, path: string): boolean {
  try {
    return lstatSync(join(worktree, path)) !== undefined;
  } catch {
    return false;
  }
}
