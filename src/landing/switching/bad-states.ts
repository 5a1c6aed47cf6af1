// The states of a worktree in which no sync is made.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gitFolderOf } from "../../system/git/head.ts";
import { operationIn } from "../../system/git/operations.ts";
import { type GitStatus, gitStatus } from "../../system/git/status.ts";
import { Blocked } from "../stops.ts";

/** An editor's `git status` holds the index for about this long at most. */
const LOCK_PATIENCE_MS = 1000;

export type StatusOnBranch = GitStatus & { head: string; branch: string };

/** The status of a worktree that can be synced. */
export async function statusIfFit(worktree: string): Promise<StatusOnBranch> {
  const operation = operationIn(worktree);
  if (operation)
    throw new Blocked(
      `${operation.name} is in progress in ${worktree}. Finish it, or run \`${operation.abort}\`.`,
    );
  const lock = indexLockOf(worktree);
  for (const end = performance.now() + LOCK_PATIENCE_MS; existsSync(lock); await sleep(20))
    if (performance.now() > end) throw new Blocked(lockedIndex(lock));

  const status = await gitStatus(worktree);
  const { head, branch } = status;
  if (!branch)
    throw new Blocked(`HEAD is detached in ${worktree}. Make a branch there with \`git switch -c NAME\`.`);
  if (!head) throw new Blocked(`${branch} has no commit yet. Make one, then try again.`);
  if (status.hasConflicts)
    throw new Blocked(`${worktree} has unmerged files. Resolve them and \`git add\` them, then try again.`);
  return { ...status, head, branch };
}

export function indexLockOf(worktree: string): string {
  return join(gitFolderOf(worktree), "index.lock");
}

export function lockedIndex(lock: string): string {
  return `git's index is locked. Wait for the git command that is running, or if there is none, remove ${lock}.`;
}
