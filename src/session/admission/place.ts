// Where an agent is at work. It can move to another worktree of the clone while it runs.
import type { PlanContext } from "../../registry/registry.ts";
import { currentBranch } from "../../system/git/head.ts";
import type { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import type { Settings } from "../../system/settings/settings.ts";

export interface Place {
  cwd: string;
  worktree: string;
  branch: string | null;
}

export async function locate(cwd: string, worktrees: WorktreeFinder): Promise<Place> {
  const worktree = await worktrees.around(cwd);
  return { cwd, worktree, branch: await currentBranch(worktree) };
}

export function contextAt(
  { cwd, worktree }: Place,
  { editsAreSeen, settings }: { editsAreSeen: boolean; settings: Settings },
): PlanContext {
  return { worktree, cwd, editsAreSeen, sharedFiles: settings.sharedFiles, concepts: settings.concepts };
}
