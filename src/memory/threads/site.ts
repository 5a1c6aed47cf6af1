// Where a thread's files are, whichever worktree a command about it is run in.
import type { Thread } from "../../core/memory/thread.ts";
import { git } from "../../system/git.ts";
import { isCheckout } from "../../system/paths.ts";
import { treeState } from "../../system/tree-state.ts";
import type { Workspace } from "../../system/workspace.ts";

/** Its own worktree, or this one once that is gone. */
export function siteOf({ worktree }: Thread, here: Workspace): Workspace {
  return isCheckout(worktree) ? { ...here, worktree } : here;
}

/** There is no commit outside git, nor before the first. */
export async function snapshotOf(
  thread: Thread,
  here: Workspace,
): Promise<{ commit: string | null; tree: string | null }> {
  const site = siteOf(thread, here);
  const head = await git(site.worktree, ["rev-parse", "--verify", "--quiet", "HEAD"]).catch(() => undefined);
  return { commit: head?.code === 0 ? head.stdout.trim() : null, tree: await treeState(site) };
}
