import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pointedTo } from "./head.ts";

export interface ListedWorktree {
  /** The real path of its root. */
  root: string;
  /** The folder that holds its HEAD and index. */
  gitFolder: string;
}

/** A clone's worktrees, read from its common git folder without starting git. */
export function listWorktrees(commonFolder: string): ListedWorktree[] {
  const linked = namesIn(join(commonFolder, "worktrees")).flatMap((name) => {
    const gitFolder = join(commonFolder, "worktrees", name);
    const dotGit = pointedTo(join(gitFolder, "gitdir"));
    return dotGit ? [{ root: dirname(dotGit), gitFolder }] : [];
  });
  const hasMain = basename(commonFolder) === ".git";
  return hasMain ? [{ root: dirname(commonFolder), gitFolder: commonFolder }, ...linked] : linked;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
