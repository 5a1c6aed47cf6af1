// Where a new worktree goes.
import { appendFileSync, lstatSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { TetherError } from "../../core/errors.ts";
import { git } from "../../system/git/git.ts";
import { commonFolderOf, gitFolderOf } from "../../system/git/head.ts";
import { listWorktrees } from "../../system/git/worktree-list.ts";
import { checkoutOf, pathWithin, realDestination } from "../../system/paths.ts";
import type { Site } from "./site.ts";

/** The most characters that a branch gives to a folder's name. Each may take four of its 255 bytes. */
const LONGEST_NAME = 48;

/** The folder that holds the worktrees. A relative `worktree_dir` starts at the main checkout. */
export function worktreesFolder({ worktree, commonFolder }: Site, worktreeDir: string | null): string {
  const folder = realDestination(resolve(worktree, (worktreeDir ?? "..").replace(/^~(?=\/|$)/, homedir())));
  if (!pathWithin(commonFolder, folder)) return folder;
  throw new TetherError(
    `worktree_dir is ${folder}, which is git's own. Name a folder outside ${commonFolder}.`,
  );
}

/**
 * A path in `folder` that nothing has. Where the repository lies in that folder too, the name starts with the
 * repository's: `shop-login` beside `shop`.
 */
export function chooseRoot({ worktree, commonFolder }: Site, folder: string, name: string): string {
  const plain = [...name.replace(/[^\p{L}\p{M}\p{N}._-]/gu, "-")].slice(0, LONGEST_NAME).join("");
  const first = join(folder, pathWithin(folder, worktree) ? `${basename(worktree)}-${plain}` : plain);
  // Git keeps the path of a worktree that was deleted by hand.
  const listed = new Set(listWorktrees(commonFolder).map(({ root }) => root));
  for (let number = 1; ; number++) {
    const root = number === 1 ? first : `${first}-${number}`;
    if (!listed.has(root) && !lstatSync(root, { throwIfNoEntry: false })) return root;
  }
}

/** Keeps a new worktree out of the `git status` of the checkout that it lies in, if any. `*` may end its name. */
export async function hideFromEnclosingCheckout(root: string, pattern = root): Promise<void> {
  const checkout = checkoutOf(dirname(root));
  if (!checkout) return;
  const isShown =
    (await git(checkout, ["check-ignore", "--quiet", `./${relative(checkout, root)}/`])).code === 1;
  if (!isShown) return;
  const info = join(commonFolderOf(gitFolderOf(checkout)), "info");
  mkdirSync(info, { recursive: true });
  const escaped = relative(checkout, pattern).replace(/[[\]?\\]|\*(?!$)/g, "\\$&");
  appendFileSync(join(info, "exclude"), `\n/${escaped}/\n`);
}
