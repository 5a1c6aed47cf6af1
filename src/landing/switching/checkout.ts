// Writing the new files and the new index in the scratch folder. Filters run here, and here the disk fills up.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { nulSeparated, type Repository } from "../git/repository.ts";
import { type Change, editIndex, editsOf, indexOf, SUBMODULE } from "../git/trees.ts";
import { digestOf, type Swap, statsOf } from "./swaps.ts";

export interface Differences {
  /** The tree of the files as they are to be, and as they are. */
  after: string;
  before: string;
  files: Change[];
  staged: Change[];
}

/** The swaps that give the worktree its new files, and then its new index. */
export async function checkOutAside(repo: Repository, differences: Differences): Promise<Swap[]> {
  const { files, staged, after } = differences;
  const outside = await outsideSparseCheckout(repo, differences);
  const written = new Set(
    files.flatMap(({ path, after }) => (after && after.mode !== SUBMODULE && !outside.has(path) ? path : [])),
  );
  const [index, folder] = [repo.copyIndex(), repo.newFolder()];
  await editIndex(repo, index, editsOf(staged));
  if (written.size > 0) {
    // The index has the attributes that come in with the files.
    const isAllStaged = JSON.stringify(files) === JSON.stringify(staged);
    const env = { GIT_INDEX_FILE: isAllStaged ? index : await indexOf(repo, after) };
    const args = ["checkout-index", `--prefix=${folder}/`, "-z", "--stdin"];
    await repo.output(args, { env, input: nulSeparated([...written]) });
  }
  const skipped = staged.flatMap(({ path, after }) => (after && outside.has(path) ? path : []));
  if (skipped.length > 0) {
    const options = { env: { GIT_INDEX_FILE: index }, input: nulSeparated(skipped) };
    await repo.output(["update-index", "--skip-worktree", "-z", "--stdin"], options);
  }

  const swaps = files.flatMap(({ path, before }) => {
    const isOurs = written.has(path) || (before !== null && before.mode !== SUBMODULE);
    return isOurs
      ? swapOf(repo, join(repo.worktree, path), written.has(path) ? join(folder, path) : null)
      : [];
  });
  return staged.length > 0 ? [...swaps, ...swapOf(repo, join(repo.gitFolder, "index"), index)] : swaps;
}

/** Nothing if there is neither an old file nor a new one. A new one is no more readable than the old was. */
function swapOf(repo: Repository, path: string, replacement: string | null): Swap[] {
  const [old, fresh] = [statsOf(path), replacement ? statsOf(replacement) : undefined];
  const backup = old && !old.isDirectory() ? repo.newPath() : null;
  if (!replacement) return backup ? [{ path, backup, replacement: null }] : [];
  if (old?.isFile() && fresh?.isFile() && (old.mode & 0o100) === (fresh.mode & 0o100))
    chmodSync(replacement, old.mode);
  const digest = digestOf(replacement);
  if (!digest) throw new Error(`git did not write ${path}`);
  return [{ path, backup, replacement: { path: replacement, digest } }];
}

/** The changed files that a sparse checkout leaves out. Git tells by making the same change in an empty folder. */
async function outsideSparseCheckout(
  repo: Repository,
  { before, after, files }: Differences,
): Promise<Set<string>> {
  if (!repo.isOn("core.sparsecheckout") || files.length === 0) return new Set();
  const folder = repo.newFolder();
  const env = { GIT_INDEX_FILE: await indexOf(repo, before), GIT_DIR: repo.gitFolder, GIT_WORK_TREE: folder };
  await repo.output(["read-tree", "-m", "-u", "--no-recurse-submodules", before, after], { env }, folder);
  const isNowhere = (path: string): boolean =>
    [folder, repo.worktree].every((root) => !statsOf(join(root, path)));
  return new Set(files.map(({ path }) => path).filter(isNowhere));
}
