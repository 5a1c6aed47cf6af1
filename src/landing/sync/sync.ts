// Bringing into a worktree the work that it lacks. All is worked out aside first, as git objects, and only then is
// the worktree switched to the result.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { fileStamp } from "../../system/files.ts";
import { gitFolderOf } from "../../system/git/head.ts";
import { isCheckout } from "../../system/paths.ts";
import { type Clone, readClone } from "../git/clone.ts";
import { Blocked, Conflict, Overtaken, reasonFor } from "../stops.ts";
import { type StatusOnBranch, statusIfFit } from "../switching/bad-states.ts";
import { recoverFromKilledSync, withScratchFolder } from "../switching/journal.ts";
import { type BranchMove, planMove } from "../switching/move-branch.ts";
import { switchTree } from "../switching/switch-tree.ts";
import { type Plan, planSync } from "./plan.ts";
import type { SyncRequest, SyncResult } from "./request.ts";
import { planUndo, type Undo, undoSchema } from "./undo.ts";

export { recoverFromKilledSync };

/** How often a sync is worked out if the worktree or a parent changes meanwhile. */
const ATTEMPTS = 3;

export interface Job extends Pick<SyncRequest, "worktree" | "baseBranch" | "dryRun"> {
  /** For the reflog. */
  reason: string;
  /** Undefined if there is nothing to do. */
  plan(clone: Clone, status: StatusOnBranch): Promise<Plan | undefined>;
}

/** Brings into a worktree the work that it lacks, all or nothing. */
export function sync(request: SyncRequest): Promise<SyncResult> {
  return carryOut({ ...request, reason: "sync", plan: (clone, status) => planSync(clone, request, status) });
}

/** Takes a sync back, and keeps whatever has been done in the worktree since. */
export async function undoSync(worktree: string, undo: string, dryRun: boolean): Promise<SyncResult> {
  const made = undoSchema.parse(JSON.parse(undo));
  const plan: Job["plan"] = (clone, status) => planUndo(clone, made, status);
  return carryOut({ worktree, baseBranch: made.baseBranch, dryRun, reason: "undo a sync", plan });
}

/** Takes a worktree's branch to another commit, as a fast-forward or a reset that keeps all uncommitted work does. */
export function moveBranch(worktree: string, move: BranchMove, dryRun: boolean): Promise<SyncResult> {
  const plan: Job["plan"] = (clone, status) => planMove(clone, move, status);
  return carryOut({ worktree, baseBranch: move.branch, dryRun, reason: move.reason, plan });
}

/** Works a plan out and switches the worktree to it, all or nothing. */
export async function carryOut(job: Job): Promise<SyncResult> {
  for (let attempt = 1; ; attempt++) {
    try {
      if (!isCheckout(job.worktree))
        throw new Blocked(`${job.worktree} is not a git worktree. Sync one that is.`);
      await recoverFromKilledSync(job.worktree);
      const worktree = realpathSync(job.worktree);
      return await withScratchFolder(worktree, (scratch) => planAndSwitch({ ...job, worktree }, scratch));
    } catch (error) {
      if (error instanceof Conflict) return { outcome: "conflict", files: error.files, with: error.parent };
      if (!(error instanceof Overtaken) || attempt === ATTEMPTS)
        return { outcome: "blocked", reason: reasonFor(error) };
    }
  }
}

async function planAndSwitch(job: Job, scratch: string): Promise<SyncResult> {
  const { worktree, baseBranch, dryRun, reason } = job;
  const indexStamp = fileStamp(join(gitFolderOf(worktree), "index"));
  const reading = readClone(job, scratch);
  // If both fail, it is the worktree's state that the user needs to hear of.
  reading.catch(() => {});
  const [status, clone] = [await statusIfFit(worktree), await reading];
  const plan = await job.plan(clone, status);
  if (!plan) return { outcome: "up to date" };

  const { before, after, report } = plan;
  const { branch } = status;
  const changes = await switchTree(clone, { branch, before, after, indexStamp, reason, dryRun });
  const files = {
    files: changes.map(({ path }) => path),
    created: changes.flatMap((change) => (change.before ? [] : change.path)),
    removed: changes.flatMap((change) => (change.after ? [] : change.path)),
  };
  const undo: Undo = { branch, baseBranch, before, after };
  return { outcome: "synced", ...report, ...files, undo: dryRun ? null : JSON.stringify(undo) };
}
