// `-w`, with which wrap, run and pipeline start in a ready worktree.
import { Option } from "commander";
import { refuseIfWrapped } from "../system/nesting.ts";

export interface WorktreeOptions {
  worktree?: string;
  land?: boolean;
}

export function worktreeOption(): Option {
  return new Option("-w, --worktree <name>", "work on this branch, in a ready worktree of its own");
}

/** Runs `start` in the worktree that `-w` names, or here. Read the user's own relative paths before this. */
export async function inWorktree<T>(
  { worktree, land }: WorktreeOptions,
  start: () => Promise<T>,
): Promise<T> {
  if (land && worktree !== undefined) refuseIfWrapped("--land");
  return worktree === undefined
    ? start()
    : (await import("./enter-worktree.ts")).enterWorktree(worktree, start);
}
