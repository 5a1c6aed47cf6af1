// Submodules follow a sync. One that was left behind would look changed, and `git commit -a` would undo the update.
import { join } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { git, gitFailure } from "../../system/git/git.ts";
import { headCommit } from "../../system/git/head.ts";
import { isSubmodule } from "../../system/git/submodules.ts";
import { isCheckout } from "../../system/paths.ts";
import { type Change, SUBMODULE } from "../git/trees.ts";
import { Blocked } from "../stops.ts";

export interface SubmoduleMove {
  folder: string;
  before: string;
  after: string;
}

/** The submodules that are checked out at the commit that is being replaced. */
export async function planSubmodules(worktree: string, changes: Change[]): Promise<SubmoduleMove[]> {
  const moves: SubmoduleMove[] = [];
  for (const { path, before, after } of changes) {
    const folder = join(worktree, path);
    if (before?.mode !== SUBMODULE || after?.mode !== SUBMODULE) continue;
    if (!isCheckout(folder) || !isSubmodule(worktree, folder) || (await headCommit(folder)) !== before.id)
      continue;
    if ((await git(folder, ["cat-file", "-e", `${after.id}^{commit}`])).code !== 0) {
      throw new Blocked(
        `the submodule ${path} lacks commit ${after.id.slice(0, 12)}. Run \`git -C ${shellQuote(folder)} fetch\`, then try again.`,
      );
    }
    moves.push({ folder, before: before.id, after: after.id });
  }
  return moves;
}

export async function moveSubmodules(moves: SubmoduleMove[]): Promise<void> {
  for (const { folder, before, after } of moves) {
    if ((await headCommit(folder)) !== before) continue;
    const checkout = [
      "checkout",
      "--quiet",
      "--detach",
      "--no-overwrite-ignore",
      "--recurse-submodules",
      after,
    ];
    const result = await git(folder, ["-c", "core.hooksPath=/dev/null", ...checkout]);
    if (result.code === 0) continue;
    if (!result.stderr.includes("would be")) throw gitFailure(result);
    throw new Blocked(
      `the submodule ${folder} has changes that are in the way. Commit or stash them, then try again.`,
    );
  }
}

export function reversed({ folder, before, after }: SubmoduleMove): SubmoduleMove {
  return { folder, before: after, after: before };
}
