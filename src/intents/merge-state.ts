// How far a piece of work is from landing, as git has it just now.
import { listSome } from "../core/text.ts";
import type { Intent } from "./intent.ts";

/** These names are public: add to them, and never change one. A null is not known, or there is no work to ask about. */
export interface MergeState {
  committed: boolean | null;
  /** The unlanded branches under it, each after those that it needs. */
  stacked_on: string[];
  /** How many commits of the base branch it lacks. */
  behind: number | null;
  /** Whether a plain `git merge` into the base branch would be clean and bring no marker, with its files committed. */
  would_merge: boolean | null;
  merge_conflicts: string[];
  /** Its files in which a conflict has been left unresolved. */
  conflict_markers: string[];
}

export const NO_MERGE_STATE: MergeState = {
  committed: null,
  stacked_on: [],
  behind: null,
  would_merge: null,
  merge_conflicts: [],
  conflict_markers: [],
};

/** The state in a few phrases, with the gates' among them. None if nothing is known. */
export function describeMergeState(work: MergeState & Pick<Intent, "gates">): string[] {
  const { committed, gates, stacked_on, behind, would_merge, merge_conflicts, conflict_markers } = work;
  if (committed === null) return [];
  const phrases = [
    committed ? "committed" : "uncommitted",
    gates ? `gates ${gates}` : "not verified",
    stacked_on.length > 0 && `stacked on ${listSome(stacked_on, 3)}`,
    behind !== null &&
      (behind === 0 ? "not behind" : `${behind} ${behind === 1 ? "commit" : "commits"} behind`),
    conflict_markers.length > 0 && `conflict markers in ${listSome(conflict_markers, 3)}`,
    merge_conflicts.length > 0 && `would conflict in ${listSome(merge_conflicts, 3)}`,
    would_merge === true && "would merge",
  ];
  return phrases.filter((phrase) => phrase !== false);
}
