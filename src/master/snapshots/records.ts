// What is stored about snapshots.

import type { ProcessIdentity } from "../../intents/intent.ts";
import type { LossNotice } from "../../intents/losses/loss.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import type { PlanContext } from "../../registry/registry.ts";
import type { Version } from "./versions.ts";

/**
 * Why a file is looked at. git `listed` it as uncommitted; it is `hidden` from git, though a call wrote it; or a plan,
 * a call or an intent's work has `named` it.
 */
export type Watch = "listed" | "hidden" | "named" | "no";

export interface WatchedFile {
  version: Version;
  /** A text that differs once the file has been written. Empty if it is too new to be trusted. */
  stamp: string;
  watch: Watch;
}

export interface Writer {
  call: string;
  intent: string;
  session: string;
}

/** One change that was seen to a file, or to the reason for watching it. */
export interface VersionRecord {
  path: string;
  before: Version;
  after: Version;
  stamp: string;
  watch: Watch;
  /** The calls that can have written it. None if it was the user, git or tether. */
  writers: Writer[];
  /** It put back what the change before it had erased, so that the two count as one. */
  isPutBack: boolean;
}

/** Where a worktree stood in git at the last look. */
export interface Heads {
  /** The commit that is checked out, by repository: `.` and the folder of each submodule. */
  commits: Record<string, string | null>;
  branch: string | null;
  stashes: number;
  hasConflicts: boolean;
}

/** The replacement of one version of a file by another. */
export interface Swap {
  path: string;
  from: Version;
  to: Version;
}

export interface Snapshot {
  id: string;
  worktree: string;
  at: number;
  /** The last of the version records that it includes. */
  position: number;
  /** What came next. A `change` was made by no call. */
  before: "call" | "change" | "put back" | "undo" | "revert" | "sync" | "run";
  /** Whose call it was. */
  caller: { intent: string; session: string; agent: string } | null;
  /** The call's command, without secrets. Null for an edit. */
  command: string | null;
  /** The only files that could be changed. Null if any could. */
  paths: string[] | null;
  /** By path: the blob of each staged version that was neither committed nor in the tree. */
  staged: Record<string, string>;
  /** What would bring back the work that was erased next. */
  undo: Swap[];
  /** Before a run: the commits that were checked out. */
  commits?: Heads["commits"];
  /** What the sync did that came next, and the token that takes it back. */
  sync?: { summary: string; undo: string | null };
}

/** A sync that is changing a worktree. Its id is that of its snapshot. */
export type RunningSync = OperationParams<"beginSync"> & {
  /** It has stopped half way, and the tree has yet to be put back. */
  hasFailed?: boolean;
};

/** A write that was found by comparing the tree, and that the ledger has yet to hear of. */
export interface FoundWrite {
  path: string;
  before: Version;
  after: Version;
  /** The file had no uncommitted change before. */
  isFresh: boolean;
}

/** A call that may be writing in one worktree. */
export interface RunningCall extends Writer {
  snapshot: string;
  worktree: string;
  owner: ProcessIdentity;
  beganAt: number;
  command: string | null;
  /** The files that it writes, with the blob that each will hold if that is known. Null if it may write any. */
  edits: { path: string; blob: string | null; overwrites: boolean }[] | null;
  /** The files to watch for it, whether or not git lists them. */
  named: string[];
  /** The names of the discards that were recognised in its command. */
  discards: string[];
  context: PlanContext;
  found: FoundWrite[];
  /** It has ended, and is kept until `found` has been reported. */
  isOver: boolean;
}

export interface Loss extends Pick<LossNotice, "snapshot" | "outcome" | "commands" | "isAuthorUnsure"> {
  /** The intents whose calls can have erased it. */
  erasers: string[];
  /** The intent whose work it was. Null for the user. */
  victim: string | null;
  swap: Swap;
  replacesNewText: boolean;
  /** The commit of the stash entry that the erasers made meanwhile. */
  stash?: string | undefined;
}

/** Files that tether is writing. It is stored first, so that another master can finish it. */
export interface Restore {
  /** The snapshot of those files as they were. */
  snapshot: string;
  swaps: Swap[];
  /** The losses that it puts back. None if the user asked for it. */
  losses: Loss[];
}

/** A notice that waits for its reader. It has the other's id, as a plan's text is kept in one place only. */
export type UntoldLoss = Omit<LossNotice, "other"> & { other: string | null };
