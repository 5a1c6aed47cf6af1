import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { WorktreeFile } from "../../intents/change.ts";
import type { Intent } from "../../intents/intent.ts";
import { renameableFiles } from "../../intents/verdicts/other-work.ts";

/** The files of this clone's intents that may be the edited ones: each worktree lacks the other's file. */
export function findRenamed(edits: WorktreeFile[], intents: readonly Intent[]): WorktreeFile[] {
  // There are far fewer worktrees than files, and most have the edited ones.
  const missing = new Map<string, WorktreeFile[]>();
  const missingFrom = (worktree: string): WorktreeFile[] => {
    const found =
      missing.get(worktree) ??
      edits.filter((edit) => edit.worktree !== worktree && !isPresent(worktree, edit.path));
    missing.set(worktree, found);
    return found;
  };
  const renamed: WorktreeFile[] = [];
  for (const intent of intents) {
    for (const { worktree, path } of renameableFiles(intent))
      if (missingFrom(worktree).some((edit) => !isPresent(edit.worktree, path)))
        renamed.push({ worktree, path });
  }
  return renamed;
}

function isPresent(worktree: string, path: string): boolean {
  try {
    return lstatSync(join(worktree, path), { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
