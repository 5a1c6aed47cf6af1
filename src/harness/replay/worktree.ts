// A ready worktree with the files on which a run started.
import { join } from "node:path";
import { ExitCode, messageOf, TetherError } from "../../core/errors.ts";
import { addDetachedWorktree } from "../../landing/worktrees/detached.ts";
import { type Progress, readyWorktree } from "../../landing/worktrees/readying/ready.ts";
import { gitUnhooked, type Site, withWorktreesLock } from "../../landing/worktrees/site.ts";
import { Trash } from "../../landing/worktrees/trash.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { git } from "../../system/git/git.ts";
import { isCheckout } from "../../system/paths.ts";

export interface WorktreeRequest {
  site: Site;
  master: MasterClient;
  /** The id of the run, and what its user has called it. */
  run: { id: string; name: string };
  /** The name for the worktree, if that is free. */
  name: string;
  progress: Progress;
}

export interface ReplayWorktree {
  root: string;
  name: string;
}

/** Makes the worktree, and runs `start` for it. If either fails, nothing has been done there, and it is removed. */
export async function inStartingTree<T>(
  request: WorktreeRequest,
  start: (worktree: ReplayWorktree) => Promise<T>,
): Promise<T> {
  const { site, progress } = request;
  const { ".": commit, ...submodules } = await restoreStart(request, null);
  if (!commit) throw cannotReplay(request, "it started before the repository's first commit");
  if ((await git(site.worktree, ["cat-file", "-e", `${commit}^{commit}`])).code !== 0)
    throw cannotReplay(request, `git no longer has ${commit.slice(0, 12)}, the commit that it started on`);

  const worktree = await addDetachedWorktree(site, request.name, commit);
  try {
    await readyWorktree(site, worktree, progress);
    for (const [folder, head] of Object.entries(submodules)) {
      if (!head || !(await checksOut(join(worktree.root, folder), head)))
        throw cannotReplay(request, `the submodule ${folder} cannot be had as it was`);
    }
    await restoreStart(request, worktree.root);
    return await start(worktree);
  } catch (error) {
    const trash = new Trash(site);
    await withWorktreesLock(site, async () => trash.addWorktree(worktree));
    await trash.empty();
    throw error;
  }
}

async function restoreStart(
  request: WorktreeRequest,
  into: string | null,
): Promise<Record<string, string | null>> {
  for (;;) {
    const answer = await request.master
      .request("restoreStart", { run: request.run.id, into })
      .catch((error) => {
        throw error instanceof TetherError && error.exitCode === ExitCode.usage
          ? cannotReplay(request, messageOf(error))
          : error;
      });
    if ("commits" in answer) return answer.commits;
    request.progress.doing(answer.reason);
  }
}

async function checksOut(folder: string, commit: string): Promise<boolean> {
  return (
    isCheckout(folder) &&
    gitUnhooked(folder, ["checkout", "--quiet", "--detach", commit]).then(
      () => true,
      () => false,
    )
  );
}

function cannotReplay({ run }: WorktreeRequest, cause: string): TetherError {
  return new TetherError(
    `${run.name} cannot be replayed, as ${cause}. To try its goal on the files as they are now, use \`tether run\`.`,
  );
}
