// The renames of a clone's branches, which git notes in their reflogs.
import { git } from "./git.ts";

const TIMEOUT_MS = 1000;
const RENAME = /@\{(\d+)\} Branch: renamed refs\/heads\/(\S+) to refs\/heads\/(\S+)$/gm;

export interface BranchRename {
  from: string;
  to: string;
  /** The end of the second in which it happened. */
  at: number;
}

/** The renames that led to today's branches, oldest first. There are none outside git, or if git is slow to answer. */
export async function branchRenames(worktree: string): Promise<BranchRename[]> {
  const walk = ["log", "--walk-reflogs", "--branches", "--grep-reflog=^Branch: renamed"];
  const format = ["--no-show-signature", "--date=unix", "--format=%gd %gs"];
  const answer = await git(worktree, [...walk, ...format], { timeoutMs: TIMEOUT_MS }).catch(() => undefined);
  return [...(answer?.stdout ?? "").matchAll(RENAME)]
    .map(([, seconds, from = "", to = ""]) => ({ from, to, at: (Number(seconds) + 1) * 1000 }))
    .reverse();
}

/** What a branch is called now, given its name at an earlier time. */
export function renamedSince(name: string, since: number, renames: readonly BranchRename[]): string {
  return renames.reduce((now, { from, to, at }) => (from === now && at > since ? to : now), name);
}
