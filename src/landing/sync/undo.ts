// Working out how to take a sync back, with whatever has been done in the worktree since.
import * as z from "zod";
import { unique } from "../../core/text.ts";
import type { Clone } from "../git/clone.ts";
import { pathsBetween } from "../git/trees.ts";
import { merge } from "../merging/merge.ts";
import { isAnyPushed, replay } from "../stacking/replay.ts";
import { Blocked, Conflict } from "../stops.ts";
import type { StatusOnBranch } from "../switching/bad-states.ts";
import { readTreeState, treeStateSchema } from "../switching/tree-state.ts";
import type { Plan } from "./plan.ts";

export const undoSchema = z.object({
  branch: z.string(),
  baseBranch: z.string().nullable(),
  before: treeStateSchema,
  after: treeStateSchema,
});

export type Undo = z.infer<typeof undoSchema>;

export async function planUndo(clone: Clone, undo: Undo, status: StatusOnBranch): Promise<Plan | undefined> {
  const { repo, history } = clone;
  const { before: old, after: synced } = undo;
  if (status.branch !== undo.branch && clone.refs.has(`refs/heads/${undo.branch}`))
    throw new Blocked(`that sync was made on ${undo.branch}. Switch to it, then undo again.`);
  await history.load([status.head, old.head, synced.head]);
  const now = await readTreeState(clone, status, () => pathsBetween(repo, old.files, synced.files));
  if (now.head === old.head && now.record === old.record) return undefined;
  const commits = await commitsSince(clone, undo, now.head);
  if (now.record !== synced.record)
    throw new Blocked(`${status.branch} has been synced again. Undo that sync first.`);

  const tree = (id: string): string => history.treeOf(id);
  const committed = await merge(repo, {
    base: tree(synced.head),
    ours: tree(old.head),
    theirs: tree(now.head),
  });
  const staged = await merge(repo, { base: synced.staged, ours: old.staged, theirs: now.staged });
  const files = await merge(repo, { base: synced.files, ours: old.files, theirs: now.files });
  const conflicts = unique([committed, staged, files].flatMap((each) => each.conflicts));
  if (conflicts.length > 0) throw new Conflict(conflicts, null);

  const head = await replay(clone, { start: tree(synced.head), commits }, old.head, committed.tree);
  return {
    before: now,
    after: { head, staged: staged.tree, files: files.tree, record: old.record },
    report: {
      taken: [],
      landed: [],
      dropped: [],
      baseCommits: 0,
      conflicts,
      staleLockfiles: files.staleLockfiles,
    },
  };
}

/** The commits made since the sync, oldest first. Throws if they, or the sync's own, can no longer be rewritten. */
async function commitsSince(clone: Clone, { branch, before, after }: Undo, head: string): Promise<string[]> {
  const { repo, history } = clone;
  const commits = (await repo.output(["rev-list", "--reverse", head, `^${after.head}`, "--"]))
    .split("\n")
    .filter(Boolean);
  await history.load(commits);
  const isLinear = commits.every(
    (id, at) => history.get(id).parents.join() === (commits[at - 1] ?? after.head),
  );
  const hasMovedWithBase = branch !== clone.baseBranch && commits.some((id) => history.isInBase(id));
  if (!isLinear || hasMovedWithBase || (commits.at(-1) ?? after.head) !== head) {
    throw new Blocked(
      `${branch} has been rebased, merged or reset since that sync. It was at ${before.head.slice(0, 12)} before it: go back with git.`,
    );
  }
  const wasPushed = [...clone.refs].some(
    ([ref, { commit }]) =>
      ref.startsWith("refs/remotes/") && ref.endsWith(`/${branch}`) && commit === after.head,
  );
  const isOwnTip = !history.isInBase(after.head) && after.head !== before.head;
  if ((wasPushed && isOwnTip) || (await isAnyPushed(clone, head, commits)))
    throw new Blocked(`${branch} has been pushed since that sync. Take it back with \`git revert\`.`);
  return commits;
}
