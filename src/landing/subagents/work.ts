// A subagent's work in a worktree of its own: what it starts from, its commit, and its way into its parent's worktree.
// Each step is worked out aside and then switched to, all or nothing, as a sync is. None runs a hook of git's, which
// would run the agent's code outside its sandbox.
import { listSome, without } from "../../core/text.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { Asker } from "../../protocol/sync-operations.ts";
import { filesWithNewMarkers } from "../../system/git/conflict-markers.ts";
import { dirtyFiles } from "../../system/git/status.ts";
import { readClone } from "../git/clone.ts";
import { pathsBetween, withPathsOf } from "../git/trees.ts";
import { Blocked, Conflict } from "../stops.ts";
import { statusIfFit } from "../switching/bad-states.ts";
import { recoverFromKilledSync, withScratchFolder } from "../switching/journal.ts";
import type { Plan } from "../sync/plan.ts";
import type { SyncResult } from "../sync/request.ts";
import { carryOut } from "../sync/sync.ts";
import { whileStill } from "../sync/with-master.ts";
import { commitAside, mergeCommits, readWholeTree } from "./merging.ts";

const NO_SYNC: Plan["report"] = {
  taken: [],
  landed: [],
  dropped: [],
  baseCommits: 0,
  conflicts: [],
  staleLockfiles: [],
};

/** For the reflog, in `git commit`'s form. By that the master knows the files for the work of whoever is at work there. */
const AS_COMMIT = "commit: a subagent's work";

/** A parent's worktree, or a subagent's. */
export interface Side {
  worktree: string;
  baseBranch: string | null;
  /** The commits whose changes it has had, though its branch may not descend from them. */
  shared: string[];
}

export interface Delivery {
  /** The subagent's commit, and the latest one whose changes both sides have had. */
  tip: string;
  sharedCommit: string;
  /** The message of the commit that it becomes. */
  message: string;
  /** Throws unless the parent could have written this file itself. */
  requireWritable(path: string): void;
}

/** A commit with all that a worktree holds now, for a subagent to start from. Nothing of the worktree's is written. */
export async function snapshotOf({ worktree, baseBranch, shared }: Side): Promise<string> {
  await recoverFromKilledSync(worktree);
  const status = await statusIfFit(worktree);
  return withScratchFolder(worktree, async (scratch) => {
    const clone = await readClone({ worktree, baseBranch, dryRun: false }, scratch);
    const { head, files } = await readWholeTree(clone, status);
    return commitAside(clone, files, [head, ...shared], `Uncommitted work from ${status.branch}\n`);
  });
}

/** Commits what a subagent has left uncommitted, so that its fellows take in the very commit that its parent will. */
export function commitOwnWork(own: Side, message: string): Promise<SyncResult> {
  return carryOut({
    ...own,
    dryRun: false,
    reason: AS_COMMIT,
    async plan(clone, status) {
      const { repo, history } = clone;
      const before = await readWholeTree(clone, status);
      const tree = before.files;
      const marked = await filesWithNewMarkers(own.worktree, own.shared[0] ?? before.head, tree);
      if (marked.length > 0)
        throw new Blocked(`there are conflict markers in ${listSome(marked, 12)}. Resolve those conflicts.`);
      if (tree === history.treeOf(before.head)) return undefined;
      const commit = { tree, parents: [before.head], message, author: repo.user, isAside: true };
      return {
        before,
        after: { ...before, head: await history.commit(commit), staged: tree },
        report: NO_SYNC,
      };
    },
  });
}

/**
 * Merges a subagent's work into its parent's files, and commits it on the parent's branch. A file in which the parent has
 * uncommitted work stays uncommitted, and so does every file on the base branch. A conflict changes nothing.
 */
export function landInParent(parent: Side, delivery: Delivery): Promise<SyncResult> {
  const { tip, sharedCommit, message, requireWritable } = delivery;
  return carryOut({
    ...parent,
    dryRun: false,
    reason: AS_COMMIT,
    async plan(clone, status) {
      const { repo, history } = clone;
      const [before] = await Promise.all([readWholeTree(clone, status), history.load([tip])]);
      const { tree, conflicts, staleLockfiles } = await mergeCommits(
        clone,
        await commitAside(clone, before.files, [before.head, ...parent.shared], "-"),
        await commitAside(clone, history.treeOf(tip), [tip, sharedCommit], "-"),
      );
      if (conflicts.length > 0) throw new Conflict(conflicts, null);
      const changed = await pathsBetween(repo, before.files, tree);
      if (changed.length + staleLockfiles.length === 0) return undefined;
      changed.forEach(requireWritable);

      const after = { ...before, files: tree };
      const committed = status.branch === clone.baseBranch ? [] : without(changed, dirtyFiles(status));
      if (committed.length > 0) {
        const ofCommit = await withPathsOf(repo, history.treeOf(before.head), tree, committed);
        after.head = await history.commit({
          tree: ofCommit,
          parents: [before.head],
          message,
          author: repo.user,
        });
        after.staged = await withPathsOf(repo, before.staged, tree, committed);
      }
      return { before, after, report: { ...NO_SYNC, staleLockfiles } };
    },
  });
}

/** Merges a snapshot of its parent into a subagent's worktree. A conflict is left in its file, uncommitted. */
export function catchUp(
  master: MasterClient,
  own: Side,
  snapshot: string,
  asker: Asker,
): Promise<SyncResult> {
  const run = async (): Promise<SyncResult> => {
    const result = await carryOut({
      ...own,
      dryRun: false,
      reason: "take in a parent's work",
      async plan(clone, status) {
        const { repo, history } = clone;
        const before = await readWholeTree(clone, status);
        const mine = await commitAside(clone, before.files, [before.head, ...own.shared], "Work so far\n");
        const { tree: files, conflicts, staleLockfiles } = await mergeCommits(clone, snapshot, mine);
        const staged = await withPathsOf(repo, files, history.treeOf(snapshot), conflicts);
        const head = await commitAside(clone, staged, [mine, snapshot], "Merge the parent's work\n");
        const report = { ...NO_SYNC, conflicts, staleLockfiles };
        return { before, after: { ...before, head, staged, files }, report };
      },
    });
    // Its parent counts on it from now on, so it is not for the user to take back.
    return result.outcome === "synced" ? { ...result, undo: null } : result;
  };
  const summary = (): string => "took in its parent's work";
  return whileStill(master, { worktree: own.worktree, asker, undoes: null }, run, summary);
}
