// The named work for the commands that act on git's branches, which need no intent.

import { TetherError } from "../core/errors.ts";
import { unique } from "../core/text.ts";
import { withRecords } from "../harness/records.ts";
import type { Intent } from "../intents/intent.ts";
import type { MasterClient } from "../protocol/client.ts";
import { awaitReview } from "../protocol/work-requests.ts";
import { git } from "../system/git/git.ts";
import { currentBranch } from "../system/git/head.ts";
import { listWorktrees } from "../system/git/worktree-list.ts";
import { nameOfReadyWorktree } from "../system/git/worktree-record.ts";
import { isCheckout } from "../system/paths.ts";
import { loadSettings } from "../system/settings/settings.ts";
import { requireGitFolder, type Workspace } from "../system/workspace.ts";
import { intentOf, lookUp } from "./names/intents.ts";
import { findIdMeaning } from "./names/meaning.ts";

export interface Checkout {
  worktree: string;
  branch: string | null;
}

export interface CloneNow {
  master: MasterClient;
  /** The worktree that the command runs in. */
  here: string;
  /** The `base_branch` setting. */
  baseBranch: string | null;
  /** The live and unmerged intents. */
  intents: Intent[];
  /** Those that still exist, the clone's own first. */
  worktrees: Checkout[];
}

export type NamedWork = { branch: string; intent?: undefined } | { intent: Intent; branch?: undefined };

/** The clone's work, once the master has looked at git. `verb` is what the command would do to it. */
export async function readCloneNow(
  master: MasterClient,
  workspace: Workspace,
  verb: string,
): Promise<CloneNow> {
  const here = workspace.worktree;
  const gitFolder = requireGitFolder(workspace, verb);
  await awaitReview(master);
  const [{ baseBranch }, intents, worktrees] = await Promise.all([
    loadSettings(workspace),
    master.request("status", { all: false }),
    listCheckouts(gitFolder, here),
  ]);
  return { master, here, baseBranch, intents, worktrees };
}

/** The local branch of this name, or else the one intent, in any state, that it leads to as an id of any kind. */
export async function findNamedWork(clone: CloneNow, name: string): Promise<NamedWork | undefined> {
  if (name === "") return undefined;
  if (await hasRef(clone, `refs/heads/${name}`)) return { branch: name };
  return withRecords(clone.here, async (records) => {
    const sources = { master: clone.master, records, counted: clone.intents };
    const meaning = await lookUp(sources, name, ["intent"], findIdMeaning);
    return meaning && { intent: await intentOf(sources, meaning) };
  });
}

/** The worktree that is on a place's branch now, or else the place's own if either has no branch. */
export function findCheckout({ worktrees }: CloneNow, { worktree, branch }: Checkout): Checkout | undefined {
  return (
    worktrees.find((each) => branch !== null && each.branch === branch) ??
    worktrees.find((each) => each.worktree === worktree && (branch === null || each.branch === null))
  );
}

export async function hasRef({ here }: CloneNow, ref: string): Promise<boolean> {
  return (await git(here, ["show-ref", "--verify", "--quiet", ref])).code === 0;
}

/** The ready worktree of this name that is on no branch, as a replay's is. */
export function detachedWorktree({ worktrees }: CloneNow, name: string): Checkout | undefined {
  return worktrees.find(({ worktree, branch }) => branch === null && nameOfReadyWorktree(worktree) === name);
}

export function unknownWork(clone: CloneNow, name: string): TetherError {
  const detached = detachedWorktree(clone, name);
  if (detached)
    return new TetherError(
      `${name} is on no branch. To keep its work as your own, run \`git switch -c NAME\` in ${detached.worktree}.`,
    );
  return new TetherError(
    `"${name}" is no branch, and no intent's, session's or thread's id. Run \`tether status\` to list the work.`,
  );
}

function listCheckouts(gitFolder: string, here: string): Promise<Checkout[]> {
  const roots = unique([...listWorktrees(gitFolder).map(({ root }) => root), here]).filter(isCheckout);
  return Promise.all(roots.map(async (worktree) => ({ worktree, branch: await currentBranch(worktree) })));
}
