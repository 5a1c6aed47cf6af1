// What a sync is asked to do, and how it can end.

/** Work to take in: a branch's commits, and those of its uncommitted files that one intent changed. */
export interface Parent {
  /** Null for a branch that no intent is known to have worked on. */
  intent: string | null;
  /** Where it was done. Null, or gone, if there is only the branch. */
  worktree: string | null;
  /** A local branch, or a remote's such as `origin/topic`. Null for work on a detached HEAD. */
  branch: string | null;
  files: string[];
}

export interface SyncRequest {
  worktree: string;
  /** The `base_branch` setting. */
  baseBranch: string | null;
  /** Also bring in the base branch's new commits. They come anyway as far as a parent needs them. */
  withBase: boolean;
  /** Work to stack on, besides the parents that the branch has. Those are brought up to date. */
  add: Parent[];
  /** Whether a parent that the branch has is to be taken out again, given that it has not landed. */
  isDropped(parent: Parent): boolean;
  /**
   * `markers` makes the sync anyway, and leaves each conflict in its file, uncommitted, for an agent to resolve.
   * A parent that conflicts with the base or with another parent changes nothing either way: that is theirs to resolve.
   */
  onConflict: "change nothing" | "markers";
  dryRun: boolean;
}

/** What a sync did, or would do. */
export interface Synced {
  outcome: "synced";
  /** The files in the tree that differ now, and those of them that are new or gone. */
  files: string[];
  created: string[];
  removed: string[];
  /** The parents that came in or were brought up to date, that have landed, and that were taken out. */
  taken: Parent[];
  landed: Parent[];
  dropped: Parent[];
  /** How many of the base branch's commits came in. */
  baseCommits: number;
  /** The files that were left with conflict markers. */
  conflicts: string[];
  /** Lockfiles that could not be merged or made again. Each is the other side's, and has to be made again. */
  staleLockfiles: string[];
  /** What `undoSync` needs, as JSON. Null after a dry run. */
  undo: string | null;
}

export type SyncResult =
  | Synced
  | { outcome: "up to date" }
  /** Nothing was changed. `with` is whose work it meets: null for the base branch's. */
  | { outcome: "conflict"; files: string[]; with: Parent | null }
  /** Nothing was changed. `reason` is one line, with the cause and the next step. */
  | { outcome: "blocked"; reason: string };
