// One id for all of a worktree's content, which tells whether anything in it has changed.
import { createHash } from "node:crypto";
import { copyFile, lstat, readdir, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../core/errors.ts";
import { commonGitFolder, type Workspace } from "../workspace.ts";
import { records } from "./git.ts";
import { gitFolderOf } from "./head.ts";
import { withScratchStore } from "./scratch-store.ts";

const MOST_ENTRIES = 20_000;
const UNLISTED = new Set([".tether", ".git", "node_modules", "__pycache__", ".venv"]);

/**
 * In git, the id of the tree that `git add -A && git write-tree` would give. Outside it, a hash of the files'
 * names, sizes and times. Null if it cannot be had.
 */
export function treeState(workspace: Workspace): Promise<string | null> {
  const gitFolder = commonGitFolder(workspace);
  const state = gitFolder ? treeId(workspace.worktree, gitFolder) : listingHash(workspace.worktree);
  return state.catch(() => null);
}

function treeId(worktree: string, gitFolder: string): Promise<string> {
  return withScratchStore(gitFolder, async (scratch) => {
    const { GIT_INDEX_FILE } = await scratch.emptyCheckout();
    await copyIndex(join(gitFolderOf(worktree), "index"), GIT_INDEX_FILE);
    const env = { GIT_INDEX_FILE };
    const list = async (...args: string[]) =>
      records(await scratch.output(worktree, [...args, "-z"], { env }));
    const update = async (paths: string[], ...how: string[]) => {
      const input = paths.map((path) => `${path.replace(/\/$/, "")}\0`).join("");
      if (input) await scratch.output(worktree, ["update-index", ...how, "-z", "--stdin"], { env, input });
    };
    // Not `git add`, which runs git inside nested repositories, whose config a confined command can write.
    const listUntracked = () => list("ls-files", "--others", "--exclude-standard");
    const [changes, untracked] = await Promise.all([
      list("diff-files", "--name-status", "--ignore-submodules=dirty"),
      listUntracked(),
    ]);
    // Each path follows its status.
    const changed = (isWanted: (status: string | undefined) => boolean) =>
      changes.filter((_path, index) => index % 2 === 1 && isWanted(changes[index - 1]));
    const [deleted, modified] = [changed((status) => status === "D"), changed((status) => status !== "D")];
    await update(deleted, "--force-remove");
    // What has taken a deleted file's place may be listed only now.
    const added = deleted.length > 0 ? await listUntracked() : untracked;
    await update([...modified, ...added], "--add", "--remove", "--replace");
    return (await scratch.output(worktree, ["write-tree"], { env })).trim();
  });
}

/**
 * Copies the index with its time, by which git knows which files may have changed in the second that it was
 * written.
 */
async function copyIndex(index: string, copy: string): Promise<void> {
  try {
    const { mtime } = await stat(index);
    await copyFile(index, copy);
    await utimes(copy, mtime, mtime);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

/** A hash of every file's name, size and time. Null for too many files, as a partial list would miss changes. */
async function listingHash(root: string): Promise<string | null> {
  const hash = createHash("sha256");
  const folders = ["."];
  let count = 0;
  for (const folder of folders) {
    const names = (await readdir(join(root, folder))).filter((name) => !UNLISTED.has(name)).sort();
    count += names.length;
    if (count > MOST_ENTRIES) return null;
    for (const path of names.map((name) => join(folder, name))) {
      const stats = await lstat(join(root, path), { bigint: true });
      if (stats.isDirectory()) folders.push(path);
      else hash.update(`${path}\0${stats.mode} ${stats.size} ${stats.mtimeNs}\0`);
    }
  }
  return hash.digest("hex");
}
