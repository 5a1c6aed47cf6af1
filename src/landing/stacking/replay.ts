// Making a branch's commits again on another foundation.
import type { Clone } from "../git/clone.ts";
import type { Commit } from "../git/history.ts";
import { merge } from "../merging/merge.ts";

/**
 * Copies the commits, whose changes count from the tree `start`, with their authors and messages. The last copy has
 * the tree `result`. A commit whose changes are there already is left out, and one that conflicts only until a
 * later one is folded into that.
 */
export async function replay(
  { repo, history }: Clone,
  { start, commits }: { start: string; commits: string[] },
  onto: string,
  result: string,
): Promise<string> {
  const ours = history.treeOf(onto);
  let [head, previous] = [onto, start];
  let folded: Commit[] = [];
  for (const id of commits) {
    const commit = history.get(id);
    const wasEmpty = commit.tree === previous && commit.parents.length === 1;
    previous = commit.tree;
    folded.push(commit);
    const { tree, conflicts } =
      id === commits.at(-1)
        ? { tree: result, conflicts: [] }
        : await merge(repo, { base: start, ours, theirs: commit.tree }, { isTrial: true });
    if (conflicts.length > 0) continue;
    if (wasEmpty || tree !== history.treeOf(head)) {
      const message = folded.map((each) => each.message).join("\n");
      head = await history.commit({ tree, parents: [head], message, author: (folded[0] ?? commit).author });
    }
    folded = [];
  }
  if (history.treeOf(head) === result) return head;
  return history.commit({ tree: result, parents: [head], message: "Keep this branch's own changes\n" });
}

/** Whether a remote has one of these commits, which are the latest of the branch at `tip`. */
export async function isAnyPushed({ repo, refs }: Clone, tip: string, commits: string[]): Promise<boolean> {
  if (commits.length === 0 || ![...refs.keys()].some((ref) => ref.startsWith("refs/remotes/"))) return false;
  const unpushed = new Set((await repo.output(["rev-list", tip, "--not", "--remotes", "--"])).split("\n"));
  return commits.some((id) => !unpushed.has(id));
}
