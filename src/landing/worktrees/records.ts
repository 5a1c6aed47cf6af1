// The worktrees and branches that tether made, and the commands that it is running in them.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { ProcessIdentity } from "../../intents/intent.ts";
import { isRunning } from "../../store/presence.ts";
import { readJsonFile, writePrivateFile } from "../../system/files.ts";
import { namesIn } from "../../system/folders.ts";
import { writeConfig } from "../../system/git/config.ts";
import { git, records } from "../../system/git/git.ts";
import { currentBranch, gitFolderOf } from "../../system/git/head.ts";
import { type ListedWorktree, listWorktrees } from "../../system/git/worktree-list.ts";
import { readWorktreeRecord } from "../../system/git/worktree-record.ts";
import { tagOf } from "../../system/processes.ts";
import { type Clone, commonGitFolder, homeOf } from "../../system/workspace.ts";

/** The folder, in a worktree's git folder, with a file for each command that `-w` has started there. */
const COMMANDS = "tether-commands";
const MADE_SETTING = /^branch\.(.+)\.tethermade\n(.*)$/;

const identitySchema = z.object({ pid: z.int(), started: z.string() });

export interface OwnWorktree extends ListedWorktree {
  /** The branch that it was made for. */
  name: string;
  /** The branch that it is on now. Null on a detached HEAD. */
  branch: string | null;
  /** Whether tether made that branch too. */
  ownsBranch: boolean;
  /** The first of its ten ports. */
  port: number;
  /** Whether a `wrap -w`, `run -w` or `pipeline -w` is alive there. */
  isRunning: boolean;
}

/** The worktrees that `-w` made and that still exist, in the order of their names. */
export async function listOwnWorktrees(clone: Clone): Promise<OwnWorktree[]> {
  const commonFolder = commonGitFolder(clone);
  if (!commonFolder) return [];
  const made = listWorktrees(commonFolder).flatMap((listed) => {
    const { name, port = 0 } = readWorktreeRecord(listed.gitFolder) ?? {};
    return name && isInPlace(listed) ? { ...listed, name, port } : [];
  });
  if (made.length === 0) return [];
  const ownBranches = await listOwnBranches(homeOf(commonFolder));
  const worktrees = made.map(async (each) => {
    const branch = await currentBranch(each.root);
    const ownsBranch = branch !== null && ownBranches.has(branch);
    return { ...each, branch, ownsBranch, isRunning: commandsIn(clone, each.gitFolder).length > 0 };
  });
  return (await Promise.all(worktrees)).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The worktree that is on this branch, or else the one made for it, whose HEAD a rebase may have detached. */
export function worktreeNamed(worktrees: OwnWorktree[], name: string): OwnWorktree | undefined {
  return (
    worktrees.find(({ branch }) => branch === name) ??
    worktrees.find((each) => each.branch === null && each.name === name)
  );
}

/** Whether a worktree is still in its folder. That may have been deleted by hand, and its name used again. */
export function isInPlace({ root, gitFolder }: ListedWorktree): boolean {
  return gitFolderOf(root) === gitFolder;
}

/**
 * The branches that tether made. The mark is in the branch's config, so git carries it through a rename.
 * `git branch --copy` copies it too, and that copy is the user's.
 */
export async function listOwnBranches(cwd: string): Promise<Set<string>> {
  const { stdout } = await git(cwd, ["config", "-z", "--get-regexp", "^branch\\..*\\.tethermade$"]);
  const marks = records(stdout).map((record) => MADE_SETTING.exec(record) ?? []);
  const madeAs = new Map(marks.map(([, branch = "", name = ""]) => [branch, name]));
  const own = [...madeAs].filter(([branch, name]) => branch === name || madeAs.get(name) !== name);
  return new Set(own.map(([branch]) => branch));
}

export function markOwnBranch(cwd: string, branch: string): Promise<void> {
  return writeConfig(cwd, ["config", `branch.${branch}.tetherMade`, branch]);
}

/** Notes that a process runs a command in this worktree, if tether made it, and forgets those that have ended. */
export function markRunning(clone: Clone, worktree: string, process: ProcessIdentity): void {
  const gitFolder = gitFolderOf(worktree);
  if (!readWorktreeRecord(gitFolder)) return;
  for (const { file, identity } of marksIn(gitFolder))
    if (!isRunning(clone, identity)) rmSync(file, { force: true });
  writePrivateFile(join(gitFolder, COMMANDS, tagOf(process)), JSON.stringify(process));
}

/** The live processes that `markRunning` has noted. */
export function commandsIn(clone: Clone, gitFolder: string): ProcessIdentity[] {
  return marksIn(gitFolder).flatMap(({ identity }) => (isRunning(clone, identity) ? identity : []));
}

function marksIn(gitFolder: string): { file: string; identity: ProcessIdentity }[] {
  return namesIn(join(gitFolder, COMMANDS)).flatMap((name) => {
    const file = join(gitFolder, COMMANDS, name);
    const identity = readJsonFile(file, identitySchema);
    return identity ? { file, identity } : [];
  });
}
