// What landing some work would come to, short of the gates. It makes git objects only.

import type { Terms } from "../entry.ts";
import { filesToCommit } from "../joining/commit.ts";
import type { Work } from "../joining/work.ts";
import type { Queue } from "../queue.ts";
import type { Obstacle } from "./combine.ts";
import { combineNow } from "./combine-now.ts";
import type { Source } from "./contribution.ts";

export interface Prospect {
  branch: string;
  /** The files that would be committed first, and all that would change on the base branch. */
  uncommitted: string[];
  files: string[];
  obstacle: Obstacle | null;
  /** What an earlier command asked for it, if it is in the queue already. */
  queuedTerms: Terms | undefined;
}

/** In the order in which they would land, and with whatever is in the queue already, as that lands too. */
export async function preview(queue: Queue, work: Work[], terms: Terms): Promise<Prospect[]> {
  const base = queue.base(terms.baseBranch);
  const queued = queue.store.queued();
  const waiting = queued.filter(({ branch }) => work.every((each) => each.branch !== branch));
  const sources: Source[] = [
    ...waiting,
    ...work.map((each) => ({ ...each, uncommitted: filesToCommit(each.uncommitted) })),
  ].sort((one, other) => one.finishedAt - other.finishedAt);
  const { steps, setAside } = await combineNow(base, queue.store, sources, {
    tips: [await base.tip()],
    squashed: async () => undefined,
    dryRun: true,
  });
  const prospectOf = (
    { branch, uncommitted = [] }: Source,
    files: string[],
    obstacle: Obstacle | null,
  ): Prospect => ({
    branch,
    uncommitted,
    files,
    obstacle,
    queuedTerms: queued.find((each) => each.branch === branch)?.terms,
  });
  return [
    ...steps.flatMap(({ sources, files }) => sources.map((source) => prospectOf(source, files, null))),
    ...[...setAside].map(([source, obstacle]) => prospectOf(source, [], obstacle)),
  ];
}
