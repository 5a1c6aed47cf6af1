// The work that a subagent has taken in from outside its run. Its parent is synced with that first, or it would arrive
// there as the subagent's own.
import type { MasterClient } from "../../protocol/client.ts";
import type { Asker } from "../../protocol/sync-operations.ts";
import { baseName, listBranches, localName, tipsOf } from "../../system/git/base-branch.ts";
import { gitOutput } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/head.ts";
import { isAncestor } from "../../system/git/stacked-branches.ts";
import { readStack } from "../../system/git/stacks.ts";
import { parentOf } from "../stacking/foundation.ts";
import { followParents } from "../sync/following.ts";
import type { SyncResult } from "../sync/request.ts";
import { syncWorktree } from "../sync/with-master.ts";
import type { Side } from "./work.ts";

export interface SubagentBranch {
  branch: string;
  tip: string;
  /** The branches of all its parent's subagents, and of theirs. */
  fellows: string[];
}

export async function takeInOutsideWork(
  master: MasterClient,
  { worktree, baseBranch }: Side,
  { branch, tip, fellows }: SubagentBranch,
  asker: Asker,
): Promise<SyncResult> {
  const [stack, own, branches] = await Promise.all([
    readStack(worktree, branch),
    currentBranch(worktree),
    listBranches(worktree),
  ]);
  const add = (stack?.layers ?? [])
    .filter((layer) => ![own, ...fellows].includes(layer.branch))
    .map(parentOf);
  const base = await baseName(worktree, branches, baseBranch);
  const fork = (await gitOutput(worktree, ["merge-base", tip, ...tipsOf(branches, base)])).trim();
  const withBase = !(await isAncestor(worktree, fork, "HEAD"));
  if (add.length === 0 && !withBase) return { outcome: "up to date" };

  const reason =
    withBase && own === localName(branches, base)
      ? `it builds on commits that ${own} lacks. The user can bring those in with \`git pull\`.`
      : (await followParents(master, worktree, own)).blockedBy;
  if (reason) return { outcome: "blocked", reason };
  const wanted = { worktree, baseBranch, add, withBase, isDropped: () => false };
  return syncWorktree(master, { ...wanted, onConflict: "change nothing", dryRun: false }, asker);
}
