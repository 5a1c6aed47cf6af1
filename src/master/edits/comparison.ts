// Compares a change with each other's work: by symbols in the same checkout, by a merge in another, and by
// symbols and ranges on another machine.

import { unique } from "../../core/text.ts";
import type { ChangeConflict, WorktreeDiscard, WorktreeRefMove } from "../../intents/change.ts";
import { claimsOf, type Intent } from "../../intents/intent.ts";
import { isSameSite } from "../../intents/origin.ts";
import { type EditWithFootprint, findEditOverlaps } from "../../intents/verdicts/edit-overlaps.ts";
import type { OtherWork } from "../../intents/verdicts/other-work.ts";
import type { Overlap } from "../../intents/verdicts/plan-overlaps.ts";
import type { PlanContext, Registry } from "../../registry/registry.ts";
import { withScratchStore } from "../../system/git/scratch-store.ts";
import { homeOf } from "../../system/workspace.ts";
import type { FinishedWork } from "../finished/finished-work.ts";
import { compareAcrossMachines } from "./across-machines.ts";
import { findDiscarded } from "./discards.ts";
import { withFootprint } from "./footprints.ts";
import { RefsAfter } from "./lost-commits.ts";
import { MergeCheck } from "./merging.ts";

export interface ComparisonParts {
  registry: Registry;
  finishedWork: FinishedWork;
  /** The clone's git folder. Absent outside git. */
  gitFolder: string | undefined;
}

export interface ComparedCall {
  /** The intent that makes the call, as it stood before it. */
  author: Intent;
  context: PlanContext;
  edits: EditWithFootprint[];
  discards: WorktreeDiscard[];
  refMoves?: WorktreeRefMove[];
  /** The edits have been made already. */
  written: boolean;
}

export async function compareWithOthers(
  call: ComparedCall,
  others: OtherWork[],
  parts: ComparisonParts,
): Promise<ChangeConflict[]> {
  const isHere = ({ other }: OtherWork): boolean => isSameSite(call.author, other);
  const unmergeable = await tryMerges(call, others.filter(isHere), parts);
  const { gitFolder } = parts;
  const refs =
    gitFolder && call.refMoves?.length ? await RefsAfter.of(call.refMoves, homeOf(gitFolder)) : undefined;
  const conflicts: ChangeConflict[] = [];
  for (const otherWork of others) {
    const discardedBy = (discard: WorktreeDiscard): Promise<Overlap[]> =>
      findDiscarded(discard, call.author, otherWork, gitFolder !== undefined);
    const overlaps = isHere(otherWork)
      ? [
          ...(await compareInCheckout(call, otherWork, parts.registry)),
          ...(unmergeable.get(otherWork) ?? []),
          ...(await Promise.all(call.discards.map(discardedBy))).flat(),
          ...((await refs?.against(call.author, otherWork)) ?? []),
        ]
      : await compareAcrossMachines(call.edits, otherWork);
    if (overlaps.length > 0)
      conflicts.push({ intent: otherWork.other.id, against: otherWork.against, overlaps });
  }
  return conflicts;
}

async function compareInCheckout(
  call: ComparedCall,
  otherWork: OtherWork,
  registry: Registry,
): Promise<Overlap[]> {
  // Finished work in this checkout is simply the code as it now stands.
  if (otherWork.against === "unmerged") return [];
  const here = otherWork.edits.filter(({ worktree }) =>
    call.edits.some((edit) => edit.worktree === worktree),
  );
  const edits = await Promise.all(
    here.map((edit) => withFootprint(edit, "whole file", registry, call.context)),
  );
  const work = { ...otherWork, worktree: otherWork.other.worktree, edits };
  return call.edits.flatMap((edit) => findEditOverlaps(edit, claimsOf(call.author), work));
}

async function tryMerges(
  call: ComparedCall,
  others: OtherWork[],
  parts: ComparisonParts,
): Promise<Map<OtherWork, Overlap[]>> {
  const found = new Map<OtherWork, Overlap[]>();
  if (!parts.gitFolder || others.length === 0) return found;
  await withScratchStore(parts.gitFolder, async (scratch) => {
    for (const worktree of unique(call.edits.map((edit) => edit.worktree))) {
      const edits = call.edits.filter((edit) => edit.worktree === worktree);
      const check = new MergeCheck(scratch, worktree, edits, call.written);
      for (const otherWork of others) {
        const overlaps = await check.against(otherWork);
        const isBuiltOn =
          overlaps.length > 0 &&
          otherWork.against === "unmerged" &&
          (await parts.finishedWork.isIn(otherWork.other, worktree, (file) =>
            otherWork.footprints.some(({ path }) => path === file),
          ));
        if (!isBuiltOn) found.set(otherWork, [...(found.get(otherWork) ?? []), ...overlaps]);
      }
    }
  });
  return found;
}
