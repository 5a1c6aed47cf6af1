// Checking out, with no network, the submodules that the main checkout has.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { shellWord } from "../../../core/text.ts";
import { git } from "../../../system/git/git.ts";
import { gitFolderOf } from "../../../system/git/head.ts";
import { isSubmodule, listSubmodules } from "../../../system/git/submodules.ts";
import { listWorktrees } from "../../../system/git/worktree-list.ts";
import { isCheckout } from "../../../system/paths.ts";
import { gitUnhooked, type Site } from "../site.ts";

/**
 * Checks each out at the commit that the worktree names. One that is there already is left alone, unless this
 * `resets` it. Returns notes on any that could not be.
 */
export async function checkOutSubmodules(
  site: Site,
  root: string,
  { resets }: { resets: boolean },
): Promise<string[]> {
  const notes: string[] = [];
  // A submodule is listed before those inside it.
  for (const path of await listSubmodules(site.worktree)) {
    const folder = join(root, path);
    if (!resets && existsSync(join(gitFolderOf(folder), "index"))) continue;
    const query = ["--literal-pathspecs", "ls-files", "--stage", "--", folder];
    const commit = /^160000 (\w+)/.exec(await gitUnhooked(dirname(folder), query).catch(() => ""))?.[1];
    if (!commit) continue;
    if (!isCheckout(folder) || !isSubmodule(root, folder)) await cloneSubmodule(site.worktree, root, path);
    if (await obtain(site, path, folder, commit)) {
      await gitUnhooked(folder, [
        "checkout",
        "--quiet",
        "--force",
        "--detach",
        "--no-recurse-submodules",
        commit,
      ]);
      await gitUnhooked(folder, ["clean", "-ffdxq"]);
    } else {
      notes.push(
        `no worktree has commit ${commit.slice(0, 12)} of the submodule ${path}. Run \`git -C ${shellWord(join(site.worktree, path))} fetch\`.`,
      );
    }
  }
  return notes;
}

/** Makes the repository where `git submodule update` would, from the main checkout's, and with the same origin. */
async function cloneSubmodule(main: string, root: string, path: string): Promise<void> {
  const source = gitFolderOf(join(main, path));
  const gitFolder = join(gitFolderOf(root), relative(gitFolderOf(main), source));
  const folder = join(root, path);
  for (const leftOver of [gitFolder, folder]) rmSync(leftOver, { recursive: true, force: true });
  mkdirSync(dirname(gitFolder), { recursive: true });
  await fromLocalRepository(root, [
    "clone",
    "--no-checkout",
    "--origin=origin",
    `--separate-git-dir=${gitFolder}`,
    source,
    folder,
  ]);
  const origin = (await git(join(main, path), ["config", "remote.origin.url"])).stdout.trim();
  if (origin) await gitUnhooked(folder, ["config", "remote.origin.url", origin]);
}

/** Whether the submodule has the commit, if need be from its namesake in another worktree, where it was made. */
async function obtain(site: Site, path: string, folder: string, commit: string): Promise<boolean> {
  const has = async (repository: string): Promise<boolean> =>
    (await git(repository, ["cat-file", "-e", `${commit}^{commit}`])).code === 0;
  if (await has(folder)) return true;
  for (const root of [site.worktree, ...listWorktrees(site.commonFolder).map((each) => each.root)]) {
    const other = join(root, path);
    if (!isCheckout(other) || !isSubmodule(root, other) || !(await has(other))) continue;
    await fromLocalRepository(folder, [
      "-c",
      "protocol.version=2",
      "fetch",
      "--no-recurse-submodules",
      other,
      commit,
    ]);
    return true;
  }
  return false;
}

function fromLocalRepository(cwd: string, args: string[]): Promise<string> {
  return gitUnhooked(cwd, args, { env: { GIT_ALLOW_PROTOCOL: "file" } });
}
