// Says what an edit leaves of a file in terms that another machine can use without seeing any of it.
import type { Edit } from "../../intents/change.ts";
import { type Extent, UNMEASURED } from "../../intents/extent.ts";
import { coarsen } from "../../intents/ranges.ts";
import { knownBaseTips, listBranches } from "../../system/git/base-branch.ts";
import { withBlobs } from "../../system/git/blobs.ts";
import { git } from "../../system/git/git.ts";

/** An edit's extent. It never throws: what cannot be measured is null. */
export async function measureExtent(edit: Edit, baseBranch: string | null): Promise<Extent> {
  const { worktree, path, after } = edit;
  const forking = forkPoint(worktree, baseBranch).catch(() => "HEAD");
  const measuring = withBlobs(worktree, async (blobs) => {
    const [base, result] = await Promise.all([
      forking.then((fork) => blobs.at(fork, path)).catch(() => null),
      after === null || after === "unknown" ? null : blobs.add(path, after).catch(() => null),
    ]);
    const replacements = base && result ? await blobs.diff(base, result) : null;
    return { base, result, ranges: replacements && coarsen(replacements.map(({ range }) => range)) };
  });
  return measuring.catch(() => UNMEASURED);
}

/**
 * The commit where the worktree leaves the base branch. A remote's is preferred, as teammates are likeliest
 * to have it.
 */
async function forkPoint(worktree: string, baseBranch: string | null): Promise<string> {
  const branches = await listBranches(worktree);
  const tips = knownBaseTips(branches, baseBranch) ?? [];
  const pushed = [...branches].filter(
    ([name, { commit }]) => name.startsWith("refs/remotes/") && tips.includes(commit),
  );
  for (const candidates of [knownBaseTips(new Map(pushed), baseBranch) ?? [], tips]) {
    if (candidates.length === 0) continue;
    const { code, stdout } = await git(worktree, ["merge-base", "HEAD", ...candidates]);
    if (code === 0) return stdout.trim();
  }
  return "HEAD";
}
