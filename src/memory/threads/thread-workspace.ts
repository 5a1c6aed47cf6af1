// Where a thread's files are, whichever worktree a command about it is run in.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { TextMarks } from "../../intents/line-marks.ts";
import { fingerprintAt, marksAt } from "../../system/fingerprint.ts";
import { branchInHeadFile, headCommit } from "../../system/git/head.ts";
import { treeState } from "../../system/git/tree-state.ts";
import { isCheckout, pathWithin } from "../../system/paths.ts";
import type { Workspace } from "../../system/workspace.ts";
import { type Undoing, undoingOf } from "./rounds.ts";
import { belongsTo } from "./same-thread.ts";
import type { Thread, ThreadLocation } from "./thread.ts";
import type { FileReader, MarksReader } from "./undone-writes.ts";

/** The workspace of the thread's own worktree, or this one once that is gone. */
export function workspaceOfThread({ worktree }: Thread, here: Workspace): Workspace {
  return isCheckout(worktree) ? { ...here, worktree } : here;
}

/**
 * What has been undone of a thread's work. Another branch lacks that work without anyone having undone it, so files are
 * read only where the thread's own is checked out.
 */
export function undoingAsSeenFrom(here: ThreadLocation | undefined, thread: Thread): Undoing {
  const { worktree } = thread;
  const own = { worktree, branch: branchInHeadFile(worktree) ?? null };
  const place = [existsSync(worktree) ? own : undefined, here].find(
    (each) => each && belongsTo(thread, each),
  );
  if (!place) return undoingOf(thread, () => null);
  return undoingOf(thread, readerOf(place.worktree), marksReaderOf(place.worktree));
}

export function readerOf(worktree: string): FileReader {
  return (file) => {
    const path = join(worktree, file);
    return pathWithin(worktree, path) ? fingerprintAt(path) : null;
  };
}

/** It reads each file once. */
function marksReaderOf(worktree: string): MarksReader {
  const known = new Map<string, TextMarks | undefined>();
  return (file) => {
    const path = join(worktree, file);
    if (!known.has(file) && pathWithin(worktree, path)) known.set(file, marksAt(path));
    return known.get(file);
  };
}

/** The commit and tree state of the thread's files. There is no commit outside git, nor before the first. */
export async function snapshotOf(
  thread: Thread,
  here: Workspace,
): Promise<{ commit: string | null; tree: string | null }> {
  const workspace = workspaceOfThread(thread, here);
  return { commit: await headCommit(workspace.worktree), tree: await treeState(workspace) };
}
