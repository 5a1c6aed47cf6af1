// The clone in which worktrees are made and removed, and the locks that keep those steps apart.
import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TetherError } from "../../core/errors.ts";
import { tryProcessLock } from "../../store/process-lock.ts";
import { baseName, landingPlaces, listBranches, localName, type Ref } from "../../system/git/base-branch.ts";
import { type GitOptions, gitOutput } from "../../system/git/git.ts";
import { gitFolderOf } from "../../system/git/head.ts";
import { holdersOfBranches, type ListedWorktree, listWorktrees } from "../../system/git/worktree-list.ts";
import { readWorktreeRecord } from "../../system/git/worktree-record.ts";
import { commonGitFolder, type Workspace } from "../../system/workspace.ts";
import { GIT_TIMEOUT_MS } from "../git/repository.ts";
import { isInPlace } from "./records.ts";

/** A clone, seen from its main checkout: `worktree` is where settings and ignored files come from. */
export interface Site extends Workspace {
  commonFolder: string;
}

export interface Branches {
  /** Every branch, local and remote, by its full name. */
  refs: Map<string, Ref>;
  /** The local name of the base branch, and its commit. Absent if there is none. */
  base?: { name: string; commit: string };
}

export function siteOf(workspace: Workspace): Site {
  const commonFolder = commonGitFolder(workspace);
  if (!commonFolder) {
    throw new TetherError(
      `${workspace.worktree} is not in a checkout of a git repository, so it has no worktrees. Run this in one.`,
    );
  }
  // A bare repository has no index, and no main checkout: the first that the user made stands in for one.
  const hasMain = basename(commonFolder) === ".git" && existsSync(join(commonFolder, "index"));
  const main = hasMain
    ? dirname(commonFolder)
    : listWorktrees(commonFolder).find(
        (each) => each.gitFolder !== commonFolder && isInPlace(each) && !readWorktreeRecord(each.gitFolder),
      )?.root;
  return { stateFolder: workspace.stateFolder, commonFolder, worktree: main ?? workspace.worktree };
}

export async function readBranches({ worktree }: Site, configured: string | null): Promise<Branches> {
  const refs = await listBranches(worktree);
  const named = await baseName(worktree, refs, configured);
  const [commit] = landingPlaces(refs, named).keys();
  return { refs, base: commit ? { name: localName(refs, named), commit } : undefined };
}

/** By branch: the worktree that has it. Git's list lacks the main checkout of a submodule. */
export function readHolders({ worktree, commonFolder }: Site): Promise<Map<string, ListedWorktree>> {
  return holdersOfBranches([
    { root: worktree, gitFolder: gitFolderOf(worktree) },
    ...listWorktrees(commonFolder),
  ]);
}

/** Runs a step that adds, enters or removes a worktree. The clone has one such step at a time. */
export function withWorktreesLock<T>({ stateFolder }: Site, step: () => Promise<T>): Promise<T> {
  mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
  return withLock(join(stateFolder, "worktrees.lock"), step);
}

/** Waits for a lock, and runs the step. The kernel frees the lock if this process is killed. */
export async function withLock<T>(path: string, step: () => Promise<T>, onWait?: () => void): Promise<T> {
  let lock = tryProcessLock(path);
  if (!lock) onWait?.();
  for (let pauseMs = 10; !lock; pauseMs = Math.min(2 * pauseMs, 200)) {
    await sleep(pauseMs * Math.random());
    lock = tryProcessLock(path);
  }
  try {
    return await step();
  } finally {
    lock.release();
  }
}

/** Runs git with none of the user's hooks, and with time for a filter to download large files. */
export function gitUnhooked(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const settings = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
  return gitOutput(cwd, [...settings, ...args], { timeoutMs: GIT_TIMEOUT_MS, ...options });
}
