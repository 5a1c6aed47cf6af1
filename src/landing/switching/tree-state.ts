// A worktree's state as three trees, so that what is staged and what is not can each be merged by itself.
import * as z from "zod";
import type { Clone } from "../git/clone.ts";
import { stageFiles, writeTree } from "../git/trees.ts";
import type { StatusOnBranch } from "./bad-states.ts";

const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);

export const treeStateSchema = z.object({
  head: objectId,
  /** The tree that the index holds. */
  staged: objectId,
  /** The tree of the tracked files as they are, and of the untracked ones that the sync concerns. */
  files: objectId,
  /** The commit that holds the branch's stack. */
  record: objectId.nullable(),
});

export type TreeState = z.infer<typeof treeStateSchema>;

/** `concerned` are the paths that are about to change. Any other untracked file is never read. */
export async function readTreeState(
  { repo, history, stacks, stackIds }: Clone,
  status: StatusOnBranch,
  concerned: () => Promise<string[]>,
): Promise<TreeState> {
  const { head, branch, modified } = status;
  const record = stacks.get(stackIds.get(branch) ?? "")?.record ?? null;
  const paths = new Set(status.untracked.length > 0 ? await concerned() : []);
  const dirty = [...modified, ...status.untracked.filter((path) => paths.has(path))];
  if (dirty.length === 0) return { head, record, staged: history.treeOf(head), files: history.treeOf(head) };

  const index = repo.copyIndex();
  const staged = await writeTree(repo, index);
  await stageFiles(repo, index, dirty);
  return { head, record, staged, files: await writeTree(repo, index) };
}
