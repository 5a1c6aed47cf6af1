// `-w NAME`: finding or making the worktree of a branch, and readying it.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { TetherError } from "../../core/errors.ts";
import { shellWord } from "../../core/text.ts";
import { markPresent } from "../../store/presence.ts";
import { localName } from "../../system/git/base-branch.ts";
import { writeConfig } from "../../system/git/config.ts";
import { git, gitOutput } from "../../system/git/git.ts";
import type { ListedWorktree } from "../../system/git/worktree-list.ts";
import { readWorktreeRecord } from "../../system/git/worktree-record.ts";
import { ownIdentity } from "../../system/processes.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import type { Workspace } from "../../system/workspace.ts";
import { addWorktree, finishKilledAdditions, gitsWords } from "./add.ts";
import { chooseRoot, hideFromEnclosingCheckout, worktreesFolder } from "./folder.ts";
import { movedTo } from "./keeping.ts";
import { type Progress, readyWorktree } from "./readying/ready.ts";
import { isInPlace, listOwnWorktrees, markOwnBranch, markRunning, worktreeNamed } from "./records.ts";
import { type Branches, readBranches, readHolders, type Site, siteOf, withWorktreesLock } from "./site.ts";

export interface OpenedWorktree extends ListedWorktree {
  /** Whether it was made just now. */
  isNew: boolean;
  /** If its branch was made just now too: the branch that this was made from, and its commit. */
  start?: Start;
}

export interface Start {
  name: string;
  commit: string;
  /** Whether it is the same branch on a remote, which the new one then tracks. */
  isUpstream?: boolean;
}

/** Returns the ready worktree of a branch. It counts as in use for as long as this process lives. */
export async function openWorktree(
  workspace: Workspace,
  name: string,
  progress: Progress,
): Promise<OpenedWorktree> {
  const site = siteOf(workspace);
  const opened = await enlistWorktree(site, name);
  if (opened.isNew) progress.note(describeMaking(opened, name));
  await readyWorktree(site, opened, progress);
  return opened;
}

/** The quick part of `openWorktree`, which leaves a new worktree with no files. `from` is where a new branch starts. */
export async function enlistWorktree(site: Site, name: string, from?: Start): Promise<OpenedWorktree> {
  const [{ baseBranch, worktreeDir }] = await Promise.all([
    loadSettings(site),
    requireBranchName(site, name),
  ]);
  const folder = worktreesFolder(site, worktreeDir);
  return withWorktreesLock(site, async () => {
    await finishKilledAdditions(site);
    const own = worktreeNamed(await listOwnWorktrees(site), name);
    const found = own
      ? { ...own, isNew: false }
      : await makeWorktree(site, await readBranches(site, baseBranch), folder, name, from);
    markPresent(site);
    markRunning(site, found.root, ownIdentity());
    return found;
  });
}

async function requireBranchName({ worktree }: Site, name: string): Promise<void> {
  // Git answers with another name for a shorthand such as `@{-1}`.
  const { stdout } = await git(worktree, ["check-ref-format", "--branch", name]);
  if (stdout === `${name}\n` && !/^(?:@$|refs\/)/.test(name)) return;
  throw new TetherError(
    `${JSON.stringify(name)} cannot be the name of a branch. Give -w a name such as login or fix/typo, before the command.`,
  );
}

async function makeWorktree(
  site: Site,
  branches: Branches,
  folder: string,
  name: string,
  from: Start | undefined,
): Promise<OpenedWorktree> {
  if (name === branches.base?.name) {
    throw new TetherError(
      `${name} is the base branch, on which work lands. Give -w a name for the work, and its branch starts from ${name}.`,
    );
  }
  await makeWayFor(site, name);
  const start = branches.refs.has(`refs/heads/${name}`)
    ? undefined
    : (from ?? (await startOf(site, branches, name)));
  const root = chooseRoot(site, folder, name);
  if (start) await makeBranch(site, name, start);
  try {
    await hideFromEnclosingCheckout(root);
    return { ...(await addWorktree(site, root, { name })), isNew: true, start };
  } catch (error) {
    if (start) await git(site.worktree, ["branch", "--delete", "--force", name]);
    throw error;
  }
}

/** Throws if another worktree has the branch. One of tether's own that was deleted by hand is forgotten. */
async function makeWayFor(site: Site, name: string): Promise<void> {
  const holder = (await readHolders(site)).get(name);
  if (!holder) return;
  const { root, gitFolder } = holder;
  if (isInPlace(holder)) {
    throw new TetherError(
      `the branch ${name} is checked out in ${root}, and git allows it one worktree. Run the command there without -w, or choose another name.`,
    );
  }
  const moved = movedTo(site, holder);
  if (moved) {
    throw new TetherError(
      `git has lost track of the worktree of ${name}, as a folder was moved. Run \`git worktree repair ${shellWord(moved)}\`, and try again.`,
    );
  }
  const isLocked = existsSync(join(gitFolder, "locked"));
  if (isLocked || !readWorktreeRecord(gitFolder)) {
    const unlock = isLocked ? `git worktree unlock ${shellWord(root)} && ` : "";
    throw new TetherError(
      `the branch ${name} is checked out in ${root}, which is not there. If it is gone for good, run \`${unlock}git worktree prune\`.`,
    );
  }
  rmSync(gitFolder, { recursive: true });
}

/** Where a new branch starts: at its namesake on a remote, or else at the base. */
async function startOf({ worktree }: Site, { refs, base }: Branches, name: string): Promise<Start> {
  if (refs.has(`refs/remotes/${name}`)) {
    throw new TetherError(
      `${name} is a remote's branch. To work on it, leave the remote out: -w ${shellWord(localName(refs, name))}`,
    );
  }
  const lookalike = [...refs.keys()].find((ref) => ref.toLowerCase() === `refs/heads/${name}`.toLowerCase());
  if (lookalike && (await git(worktree, ["config", "--bool", "core.ignoreCase"])).stdout === "true\n") {
    throw new TetherError(
      `this file system cannot tell ${name} from the branch ${lookalike.slice("refs/heads/".length)}. Use that name, or another.`,
    );
  }
  const onRemotes = [...refs].filter(([ref]) => /^refs\/remotes\/[^/]+\/(.+)$/.exec(ref)?.[1] === name);
  const [ref, upstream] =
    onRemotes.find(([each]) => each === `refs/remotes/origin/${name}`) ?? onRemotes[0] ?? [];
  if (ref && upstream)
    return { name: ref.slice("refs/remotes/".length), commit: upstream.commit, isUpstream: true };
  if (base) return base;
  throw new TetherError(
    refs.size === 0
      ? "this repository has no commit for a worktree to start from. Make the first commit, and try again."
      : "there is no base branch for a worktree to start from. Name it in the `base_branch` setting.",
  );
}

async function makeBranch({ worktree }: Site, name: string, start: Start): Promise<void> {
  await gitOutput(worktree, ["branch", "--no-track", name, start.commit]).catch((error) => {
    throw new TetherError(`git cannot make the branch ${name}: ${gitsWords(error)}. Choose another name.`);
  });
  await markOwnBranch(worktree, name);
  if (start.isUpstream)
    await writeConfig(worktree, ["branch", `--set-upstream-to=refs/remotes/${start.name}`, name]);
}

function describeMaking({ root, start }: OpenedWorktree, name: string): string {
  return `made the worktree ${root}, on ${start ? `a new branch ${name} from ${start.name}` : `the branch ${name}`}.`;
}
