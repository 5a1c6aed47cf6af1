// Where a thread's files are, whichever worktree a command about it is run in.

import { headCommit } from "../../system/git/head.ts";
import { treeState } from "../../system/git/tree-state.ts";
import { isCheckout } from "../../system/paths.ts";
import type { Workspace } from "../../system/workspace.ts";
import type { Thread } from "./thread.ts";

/** The workspace of the thread's own worktree, or this one once that is gone. */
export function workspaceOfThread({ worktree }: Thread, here: Workspace): Workspace {
  return isCheckout(worktree) ? { ...here, worktree } : here;
}

/** The commit and tree state of the thread's files. There is no commit outside git, nor before the first. */
export async function snapshotOf(
  thread: Thread,
  here: Workspace,
): Promise<{ commit: string | null; tree: string | null }> {
  const workspace = workspaceOfThread(thread, here);
  return { commit: await headCommit(workspace.worktree), tree: await treeState(workspace) };
}
