// The rebase, merge or the like that is under way in a worktree.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { gitFolderOf } from "./head.ts";

/** What git keeps while an operation is under way, and the command that gives it up. */
const OPERATIONS = [
  { file: "rebase-apply/applying", name: "`git am`", abort: "git am --abort" },
  { file: "rebase-apply", name: "a rebase", abort: "git rebase --abort" },
  { file: "rebase-merge", name: "a rebase", abort: "git rebase --abort" },
  { file: "MERGE_HEAD", name: "a merge", abort: "git merge --abort" },
  { file: "CHERRY_PICK_HEAD", name: "a cherry-pick", abort: "git cherry-pick --abort" },
  { file: "REVERT_HEAD", name: "a revert", abort: "git revert --abort" },
  { file: "sequencer", name: "a cherry-pick or revert", abort: "git cherry-pick --abort" },
  { file: "BISECT_LOG", name: "a bisection", abort: "git bisect reset" },
];

export function operationIn(worktree: string): (typeof OPERATIONS)[number] | undefined {
  const gitFolder = gitFolderOf(worktree);
  return OPERATIONS.find(({ file }) => existsSync(join(gitFolder, file)));
}
