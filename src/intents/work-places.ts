// Where an intent's work is.
import { unique } from "../core/text.ts";
import { type Intent, isUnmerged } from "./intent.ts";
import type { UnmergedWork } from "./unmerged-work.ts";

export type WorkPlace = Pick<UnmergedWork, "worktree" | "branch" | "files">;

/** Each worktree in which it has written something that has not landed. */
export function placesOf(intent: Intent): WorkPlace[] {
  if (isUnmerged(intent)) return intent.unmerged;
  const { footprints } = intent;
  return unique(footprints.map(({ worktree }) => worktree)).map((worktree) => ({
    worktree,
    branch: worktree === intent.worktree ? intent.branch : null,
    files: unique(footprints.filter((file) => file.worktree === worktree).map(({ path }) => path)),
  }));
}

/** Another clone's worktree has that clone's site in front of its path. */
export function isInThisClone({ worktree }: { worktree: string }): boolean {
  return worktree.startsWith("/");
}
