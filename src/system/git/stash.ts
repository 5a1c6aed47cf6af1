import { join } from "node:path";
import { readContent } from "../files.ts";
import { gitOutput } from "./git.ts";
import { commonFolderOf, currentBranch, gitFolderOf } from "./head.ts";
import { listWorktrees } from "./worktree-list.ts";

const LONGEST_REFLOG = 1024 * 1024;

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
  return entriesIn(list.split("\n"), /^(\w+) (.*)/s);
}

/** The same list, read without starting git. Nothing if it has no file, as where git keeps references in a table. */
export function readStash(worktree: string): StashEntry[] | undefined {
  const reflog = readContent(join(commonFolderOf(gitFolderOf(worktree)), "logs/refs/stash"), LONGEST_REFLOG);
  if (!Buffer.isBuffer(reflog)) return undefined;
  return entriesIn(reflog.toString().split("\n").reverse(), /^\w+ (\w+) [^\t]*\t?(.*)/s);
}

/** The branches that the clone's other worktrees are on, and so would name in their entries. */
export function branchesOutside(worktree: string): Promise<(string | null)[]> {
  const others = listWorktrees(commonFolderOf(gitFolderOf(worktree))).filter(({ root }) => root !== worktree);
  return Promise.all(others.map(({ root }) => currentBranch(root)));
}

/** `format` captures a line's commit and its subject. */
function entriesIn(lines: string[], format: RegExp): StashEntry[] {
  return lines.flatMap((line) => {
    const [, commit, subject = ""] = format.exec(line) ?? [];
    const on = /^(?:WIP on|On) ([^:]+):/.exec(subject)?.[1];
    return commit ? [{ commit, subject, branch: on === "(no branch)" ? null : on }] : [];
  });
}
