// Compares a change with each other's work: by symbols in the same checkout, by a merge in another, and by
// symbols and ranges on another machine.

import { unique } from "../../core/text.ts";
import type { Finding, PlacedDiscard } from "../../intents/change.ts";
import { claimsOf, type Intent } from "../../intents/intent.ts";
import { isSameSite } from "../../intents/origin.ts";
import type { Overlap } from "../../intents/verdicts/collision.ts";
import { findEditOverlaps, type TracedEdit } from "../../intents/verdicts/edit-collision.ts";
import type { Rival } from "../../intents/verdicts/rivals.ts";
import type { PlanContext, Registry } from "../../registry/registry.ts";
import { sharedFileMatcher } from "../../registry/shared-files.ts";
import { withSnapshots } from "../../system/git/snapshots.ts";
import type { FinishedWork } from "../finished/finished-work.ts";
import { compareAcrossMachines } from "./across-machines.ts";
import { findDiscarded } from "./discards.ts";
import { MergeCheck } from "./merging.ts";
import { trace } from "./tracing.ts";

export interface InspectionParts {
  registry: Registry;
  finishedWork: FinishedWork;
  /** The clone's git folder. Absent outside git. */
  gitFolder: string | undefined;
}

export interface Inspected {
  /** The intent that makes the call, as it stood before it. */
  author: Intent;
  context: PlanContext;
  edits: TracedEdit[];
  discards: PlacedDiscard[];
  /** The edits have been made already. */
  written: boolean;
}

export async function inspect(call: Inspected, rivals: Rival[], parts: InspectionParts): Promise<Finding[]> {
  const isHere = ({ other }: Rival): boolean => isSameSite(call.author, other);
  const unmergeable = await tryMerges(call, rivals.filter(isHere), parts);
  const isShared = sharedFileMatcher(call.context.sharedFiles);
  const findings: Finding[] = [];
  for (const rival of rivals) {
    const discardedBy = (discard: PlacedDiscard): Promise<Overlap[]> =>
      findDiscarded(discard, rival, isShared, parts.gitFolder !== undefined);
    const overlaps = isHere(rival)
      ? [
          ...(await compareInCheckout(call, rival, parts.registry)),
          ...(unmergeable.get(rival) ?? []),
          ...(await Promise.all(call.discards.map(discardedBy))).flat(),
        ]
      : await compareAcrossMachines(call.edits, rival);
    if (overlaps.length > 0) findings.push({ intent: rival.other.id, against: rival.against, overlaps });
  }
  return findings;
}

async function compareInCheckout(call: Inspected, rival: Rival, registry: Registry): Promise<Overlap[]> {
  // Finished work in this checkout is simply the code as it now stands.
  if (rival.against === "unmerged") return [];
  const here = rival.edits.filter(({ worktree }) => call.edits.some((edit) => edit.worktree === worktree));
  const edits = await Promise.all(here.map((edit) => trace(edit, "whole file", registry, call.context)));
  const work = { ...rival, worktree: rival.other.worktree, edits };
  return call.edits.flatMap((edit) => findEditOverlaps(edit, claimsOf(call.author), work));
}

async function tryMerges(
  call: Inspected,
  rivals: Rival[],
  parts: InspectionParts,
): Promise<Map<Rival, Overlap[]>> {
  const found = new Map<Rival, Overlap[]>();
  if (!parts.gitFolder || rivals.length === 0) return found;
  await withSnapshots(parts.gitFolder, async (aside) => {
    for (const worktree of unique(call.edits.map((edit) => edit.worktree))) {
      const edits = call.edits.filter((edit) => edit.worktree === worktree);
      const check = new MergeCheck(aside, worktree, edits, call.written);
      for (const rival of rivals) {
        const overlaps = await check.against(rival);
        const isBuiltOn =
          overlaps.length > 0 &&
          rival.against === "unmerged" &&
          (await parts.finishedWork.isIn(rival.other, worktree, (file) =>
            rival.footprints.some(({ path }) => path === file),
          ));
        if (!isBuiltOn) found.set(rival, [...(found.get(rival) ?? []), ...overlaps]);
      }
    }
  });
  return found;
}
