// Landing the work of a session that was started with `--land`.
import { TetherError } from "../../core/errors.ts";
import { currentBranch, headCommit } from "../../system/git/head.ts";
import { isAncestor } from "../../system/git/stacked-branches.ts";
import { refuseIfWrapped } from "../../system/nesting.ts";
import type { Workspace } from "../../system/workspace.ts";
import { Blocked } from "../sync/stops.ts";
import { listOwnWorktrees } from "../worktrees/records.ts";
import { filesToCommit, readUncommitted } from "./commit.ts";
import type { Entry, Terms } from "./entry.ts";
import { describeFault, isAtWork } from "./fitness.ts";
import type { Queue, Waiting } from "./queue.ts";
import { readTerms, type Wishes } from "./terms.ts";
import { entryFor, intentsOn } from "./work.ts";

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
  const [uncommitted, branch, tip, counted] = await Promise.all([
    readUncommitted(worktree),
    currentBranch(worktree),
    headCommit(worktree),
    queue.master.request("status", { all: false }),
  ]);
  if (!branch || !tip || branch === terms.baseBranch)
    throw new Blocked(
      `${worktree} is no longer on a branch of its own. Switch to one, then run \`tether land\`.`,
    );
  const hasLanded =
    queue.store.isLandedAt(branch, tip) ||
    (await isAncestor(worktree, tip, `refs/heads/${terms.baseBranch}`));
  if (hasLanded && filesToCommit(uncommitted).length === 0) return undefined;

  const intents = intentsOn(branch, counted);
  const busy = intents.find((intent) => intent.session !== session && isAtWork(intent));
  if (busy)
    throw new Blocked(
      `${describeFault(busy)}, on the same branch. Run \`tether land\` once that has finished.`,
    );
  const isOwnWorktree = (await listOwnWorktrees(queue.workspace)).some(({ root }) => root === worktree);
  const entry = await entryFor(
    { branch, tip, worktree, isOwnWorktree, uncommitted, intents, finishedAt: Date.now() },
    terms,
  );
  queue.join([entry]);
  return (await queue.settled([entry], waiting))[0];
}
