// Moving this process into a ready worktree, as if its user had started it there.
import { join, relative } from "node:path";
import { ExitCode, TetherError } from "../core/errors.ts";
import { type OpenedWorktree, openWorktree } from "../landing/worktrees/open.ts";
import { removeLanded, removeWorktree } from "../landing/worktrees/remove.ts";
import { siteOf } from "../landing/worktrees/site.ts";
import { isFolder } from "../system/folders.ts";
import { LOCATING_VARIABLES } from "../system/git/git.ts";
import { portVariable } from "../system/git/worktree-record.ts";
import { pathWithin, realDestination } from "../system/paths.ts";
import { tellUser } from "../system/stdio.ts";
import { findWorkspace, openStateFolder, type Workspace } from "../system/workspace.ts";
import { clearProgress, showProgress } from "./views/progress.ts";

/** The failures that mean that the command line was wrong. */
const BAD_INPUT: number[] = [ExitCode.usage, ExitCode.cannotRun, ExitCode.notFound];

/** Runs `start` in the worktree of a branch, in the same subfolder as here if it has that. */
export async function enterWorktree<T>(name: string, start: () => Promise<T>): Promise<T> {
  // Outside git this fails, before a state folder is made there.
  siteOf(await findWorkspace());
  const workspace = await openStateFolder();
  const note = (message: string): void => {
    clearProgress();
    tellUser(message);
  };
  const opened = await openWorktree(workspace, name, { doing: showProgress, note }).finally(clearProgress);

  const subfolder = realDestination(join(opened.root, relative(workspace.worktree, process.cwd())));
  process.chdir(isFolder(subfolder) && pathWithin(opened.root, subfolder) ? subfolder : opened.root);
  for (const variable of LOCATING_VARIABLES) delete process.env[variable];
  Object.assign(process.env, portVariable(opened.root), { PWD: process.cwd() });
  try {
    return await start();
  } catch (error) {
    const isBadInput = error instanceof TetherError && BAD_INPUT.includes(error.exitCode);
    if (opened.isNew && isBadInput && (await takeBack(workspace, opened, name).catch(() => false)))
      note("removed that worktree again, as it has no work.");
    throw error;
  }
}

/** Removes a worktree that has just been made, if nothing was done in it. Returns whether it did. */
async function takeBack(workspace: Workspace, opened: OpenedWorktree, branch: string): Promise<boolean> {
  const options = { exceptPid: process.pid };
  if (!opened.start) return !(await removeWorktree(siteOf(workspace), opened, options));
  const removals = await removeLanded(workspace, [{ branch, tip: opened.start.commit }], options);
  return removals.get(branch)?.worktree === "removed";
}
