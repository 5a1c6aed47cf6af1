import { gitOutput } from "./git.ts";

export interface StashEntry {
  commit: string;
  /** As `git stash list` shows it: "WIP on main: 1a2b3c4 Add a cart". */
  subject: string;
  /** The branch that it was made on: null on a detached HEAD, and absent if its subject does not say. */
  branch?: string | null;
}

/** The stash, newest first. All worktrees of a clone have the same one. */
export async function listStash(worktree: string): Promise<StashEntry[]> {
  const list = await gitOutput(worktree, ["stash", "list", "--no-show-signature", "--format=%H %gs"]);
  return list.split("\n").flatMap((line) => {
    const [, commit, subject = ""] = /^(\w+) (.*)/s.exec(line) ?? [];
    const on = /^(?:WIP on|On) ([^:]+):/.exec(subject)?.[1];
    return commit ? [{ commit, subject, branch: on === "(no branch)" ? null : on }] : [];
  });
}
