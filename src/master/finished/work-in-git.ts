// Reading finished work out of git, wherever its user has put it since.
import {
  allMarks,
  type FilePatch,
  fingerprint,
  parsePatch,
  type UnmergedWork,
  withoutLanded,
} from "../../intents/unmerged-work.ts";
import { listBranches, tipsOf } from "../../system/git/base-branch.ts";
import { records } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/head.ts";
import type { ScratchStore } from "../../system/git/scratch-store.ts";
import { isCheckout } from "../../system/paths.ts";

export const PATCH = ["diff-tree", "-r", "-p", "--no-renames", "--full-index", "--no-commit-id"];
/** The commits whose patches are in memory at one time. */
const COMMITS_AT_ONCE = 1000;
const MOST_FILES = 1000;

export type WorkLocation = Pick<UnmergedWork, "worktree" | "branch" | "files">;

/**
 * A commit that holds the work: a snapshot of the worktree while that is still on the work's branch, or else
 * the tip of that branch, here or on a remote.
 */
export async function commitOfWork(
  scratch: ScratchStore,
  home: string,
  { worktree, branch, files }: WorkLocation,
  { withOtherDirtyFiles = false } = {},
): Promise<string | undefined> {
  if (isCheckout(worktree) && (await currentBranch(worktree)) === branch) {
    return scratch.commit({ worktree, files, withOtherDirtyFiles });
  }
  return branch ? tipsOf(await listBranches(home), branch)[0] : undefined;
}

export function diffOf(
  scratch: ScratchStore,
  home: string,
  commits: [string, string],
  files: string[],
  context: number,
): Promise<string> {
  return scratch.output(home, [...PATCH, `--unified=${context}`, ...commits, "--", ...files]);
}

/** Those of `files` that differ between two commits. With no `files`, all that do. */
export async function differingFiles(
  scratch: ScratchStore,
  home: string,
  commits: [string, string],
  files: string[],
): Promise<string[]> {
  const names = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", ...commits, "--", ...files];
  return records(await scratch.output(home, names));
}

export async function patchOf(
  scratch: ScratchStore,
  home: string,
  commits: [string, string],
  files: string[],
): Promise<FilePatch[]> {
  return parsePatch(await diffOf(scratch, home, commits, files, 0));
}

/** What is left of the work, given the commits between its fork and `tips`. Nothing if they have it all. */
export async function missingFrom(
  scratch: ScratchStore,
  home: string,
  work: UnmergedWork,
  tips: string[],
): Promise<UnmergedWork | undefined> {
  if (tips.every((tip) => tip === work.fork)) return work;
  const walk = ["rev-list", "--full-history", "--no-merges", ...tips, `^${work.fork}`, "--", ...work.files];
  const commits = (await scratch.output(home, walk)).match(/.+\n/g) ?? [];
  const sought = new Set(work.marks.flat());
  const made = new Set<string>();
  let left: UnmergedWork | undefined = work;
  for (let start = 0; left && start < commits.length; start += COMMITS_AT_ONCE) {
    const input = commits.slice(start, start + COMMITS_AT_ONCE).join("");
    const patch = await scratch.output(home, [...PATCH, "--stdin", "--unified=0", "--", ...work.files], {
      input,
    });
    for (const mark of allMarks(parsePatch(patch))) if (sought.has(mark)) made.add(mark);
    left = withoutLanded(work, made);
  }
  return left;
}

/** Whether the history of `tip` has made the changes between two commits, as a squash or a copy of them does. */
export async function hasMade(
  scratch: ScratchStore,
  home: string,
  tip: string,
  [fork, commit]: [string, string],
): Promise<boolean> {
  const names = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", fork, commit];
  const files = records(await scratch.output(home, names));
  if (files.length === 0 || files.length > MOST_FILES) return false;
  const marks = fingerprint(await patchOf(scratch, home, [fork, commit], files));
  const work = { worktree: home, branch: null, fork, files, marks, hasLandedPart: false };
  return !(await missingFrom(scratch, home, work, [tip]));
}
