// A branch's work, from being found to being an entry.
import { join } from "node:path";
import { v4 as uuid } from "uuid";
import type { Intent } from "../../../intents/intent.ts";
import { isLive } from "../../../intents/intent.ts";
import { isInThisClone, placesOf } from "../../../intents/work-places.ts";
import { gitFolderOf, headCommit } from "../../../system/git/head.ts";
import { ownIdentity } from "../../../system/processes.ts";
import { Blocked, reasonFor } from "../../stops.ts";
import { withLock } from "../../worktrees/site.ts";
import type { Entry, Terms } from "../entry.ts";
import { commitMessage } from "../messages.ts";
import { READY, withStanding } from "../rules/standing.ts";
import { commitAll, filesToCommit, type Uncommitted } from "./commit.ts";

export interface Work {
  branch: string;
  tip: string;
  /** Where the branch is checked out, if anywhere. */
  worktree: string | null;
  isOwnWorktree: boolean;
  uncommitted: Uncommitted;
  /** The intents that have written on it or are at work there, the earliest first. */
  intents: Intent[];
  finishedAt: number;
}

/** Those of these live and unmerged intents that belong to a branch of this clone. */
export function intentsOn(branch: string, intents: Intent[]): Intent[] {
  const placesWithOwn = (intent: Intent): Pick<Intent, "worktree" | "branch">[] =>
    isLive(intent) ? [intent, ...placesOf(intent)] : placesOf(intent);
  return intents
    .filter((intent) =>
      placesWithOwn(intent).some((place) => place.branch === branch && isInThisClone(place)),
    )
    .sort((one, other) => one.createdAt - other.createdAt);
}

/** Commits what is uncommitted, and gives the entry. That has left the queue already if the commit failed. */
export async function entryFor(work: Work, terms: Terms): Promise<Entry> {
  const { branch, worktree, isOwnWorktree, finishedAt } = work;
  const writers = work.intents.filter((intent) => placesOf(intent).length > 0);
  const entry: Entry = {
    ...{
      id: uuid(),
      branch,
      tip: work.tip,
      worktree,
      isOwnWorktree,
      intents: writers.map(({ id }) => id),
      finishedAt,
    },
    ...{ owner: ownIdentity(), terms, standing: READY, at: Date.now(), chores: [], branchSettings: [] },
  };
  const files = new Set(filesToCommit(work.uncommitted));
  if (!worktree || files.size === 0) return entry;

  const authors = writers.filter(({ changedFiles }) => changedFiles.some((file) => files.has(file)));
  const plans = (authors.length > 0 ? authors : writers).map(({ plan }) => plan);
  const commit = async (): Promise<Entry> => {
    const refusal = await commitAll(worktree, work.uncommitted, commitMessage(plans, branch));
    if (refusal) return withStanding(entry, refusal, Date.now());
    const tip = await headCommit(worktree);
    if (!tip) throw new Blocked(`${worktree} is gone. Land its branch again.`);
    return { ...entry, tip };
  };
  // Another command may be landing the same work, and a commit of its that failed would unstage this one's new files.
  return withLock(join(gitFolderOf(worktree), "tether-committing.lock"), commit).catch((error) =>
    withStanding(entry, { state: "blocked", reason: reasonFor(error) }, Date.now()),
  );
}
