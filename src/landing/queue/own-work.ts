// Landing the work of a session that was started with `--land`.
import { TetherError } from "../../core/errors.ts";
import { currentBranch, headCommit } from "../../system/git/head.ts";
import { isAncestor } from "../../system/git/stacked-branches.ts";
import { refuseIfWrapped } from "../../system/nesting.ts";
import type { Workspace } from "../../system/workspace.ts";
import { Blocked } from "../stops.ts";
import { listOwnWorktrees } from "../worktrees/records.ts";
import { type Entry, isRejected, type Terms } from "./entry.ts";
import { filesToCommit, readUncommitted } from "./joining/commit.ts";
import { describeFault, isAtWork } from "./joining/fitness.ts";
import { readTerms, type Wishes } from "./joining/terms.ts";
import { entryFor, intentsOn, type Work } from "./joining/work.ts";
import type { Queue, Waiting } from "./queue.ts";

export interface OwnWork {
  worktree: string;
  session: string;
  terms: Terms;
}

/** The terms for a session in this worktree. Throws, before it starts, if nothing that it does could land. */
export async function requireLandable(workspace: Workspace, wishes: Wishes): Promise<Terms> {
  refuseIfWrapped("--land");
  const { terms } = await readTerms(workspace, wishes);
  const branch = await currentBranch(workspace.worktree);
  if (branch !== null && branch !== terms.baseBranch) return terms;
  const here = branch === null ? "HEAD is detached here" : `${branch} is the base branch`;
  throw new TetherError(`--land needs a branch to land, and ${here}. Add -w NAME to work on one.`);
}

/**
 * Commits what is uncommitted, joins the queue, and resolves with the entry once it is settled. Undefined if there is
 * nothing to land. Throws `Blocked` if the work cannot join, and the signal's reason if that aborts.
 */
export async function landOwnWork(
  queue: Queue,
  { worktree, session, terms }: OwnWork,
  waiting: Waiting,
): Promise<Entry | undefined> {
  const began = Date.now();
  const [unlanded, counted] = await Promise.all([
    findUnlanded(queue, worktree, terms),
    queue.master.request("status", { all: false }),
  ]);
  if (!unlanded) return undefined;

  const intents = intentsOn(unlanded.branch, counted);
  const busy = intents.find((intent) => intent.session !== session && isAtWork(intent));
  if (busy)
    throw new Blocked(
      `${describeFault(busy)}, on the same branch. Run \`tether land\` once that has finished.`,
    );
  const isOwnWorktree = (await listOwnWorktrees(queue.workspace)).some(({ root }) => root === worktree);
  const entry = await entryFor(
    { ...unlanded, worktree, isOwnWorktree, intents, finishedAt: Date.now() },
    terms,
  );
  queue.join([entry], began);
  return (await queue.settled([entry], waiting))[0];
}

/** The last entry of a worktree's branch, if the queue rejected it and the branch still has work to land. */
export async function findRejection(
  queue: Queue,
  worktree: string,
  terms: Terms,
): Promise<Entry | undefined> {
  const entry = queue.store.latestOf((await currentBranch(worktree)) ?? "");
  return entry && isRejected(entry) && (await hasWorkToLand(queue, worktree, terms)) ? entry : undefined;
}

/** In doubt, as in the middle of a merge, it has. */
export function hasWorkToLand(queue: Queue, worktree: string, terms: Terms): Promise<boolean> {
  return findUnlanded(queue, worktree, terms).then(Boolean, () => true);
}

async function findUnlanded(
  { store }: Queue,
  worktree: string,
  { baseBranch }: Terms,
): Promise<Pick<Work, "branch" | "tip" | "uncommitted"> | undefined> {
  const [uncommitted, branch, tip] = await Promise.all([
    readUncommitted(worktree),
    currentBranch(worktree),
    headCommit(worktree),
  ]);
  if (!branch || !tip || branch === baseBranch)
    throw new Blocked(
      `${worktree} is no longer on a branch of its own. Switch to one, then run \`tether land\`.`,
    );
  const hasLanded =
    filesToCommit(uncommitted).length === 0 &&
    (store.isLandedAt(branch, tip) || (await isAncestor(worktree, tip, `refs/heads/${baseBranch}`)));
  return hasLanded ? undefined : { branch, tip, uncommitted };
}
