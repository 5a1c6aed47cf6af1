// Shell commands that would throw work away. Unlike the read-only proof, this reads what a command most
// likely does: whatever it misses in its own tree is still found afterwards, by comparing that.
import type { Discard, RefMove } from "../../intents/discard.ts";
import { type FolderRemoval, findFolderRemovals } from "./discards/folder-removals.ts";
import { findGitDiscards } from "./discards/git.ts";
import { findInvocations } from "./discards/invocations.ts";
import type { Surroundings } from "./discards/location.ts";
import { findOverwrites } from "./discards/overwrites.ts";
import { findRefMoves } from "./discards/ref-moves.ts";
import { findStashSteps, type StashStep } from "./discards/stash-steps.ts";

/** What a command would do to files, to whole worktrees, to branches and to the stash. */
export interface Hazards {
  discards: Discard[];
  removals: FolderRemoval[];
  refMoves: RefMove[];
  stashSteps: StashStep[];
}

/** Never throws. Without `surroundings`, `~` is unknown and an ambiguous word is read both ways. */
export function findHazards(source: string, cwd: string, surroundings: Surroundings = {}): Hazards {
  try {
    const invocations = findInvocations(source, cwd, surroundings);
    return {
      discards: distinct([...findGitDiscards(invocations), ...invocations.flatMap(findOverwrites)]),
      removals: distinct(findFolderRemovals(invocations)),
      refMoves: distinct(findRefMoves(invocations)),
      stashSteps: invocations.flatMap(findStashSteps),
    };
  } catch {
    // The parser can exhaust the stack.
    return { discards: [], removals: [], refMoves: [], stashSteps: [] };
  }
}

export function findDiscards(source: string, cwd: string, surroundings: Surroundings = {}): Discard[] {
  return findHazards(source, cwd, surroundings).discards;
}

function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
