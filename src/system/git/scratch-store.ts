// Commits of what worktrees hold right now, kept in a temporary store: no index, ref or object of the user's is
// written.
import { lstatSync } from "node:fs";
import { chmod, copyFile, mkdir, mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { SubprocessResult } from "../subprocess.ts";
import { type GitOptions, git, gitFailure } from "./git.ts";
import { dirtyFiles, gitStatus } from "./status.ts";

/** The largest uncommitted file that is taken unasked. A stray dump or archive would take seconds to compress. */
const MAX_OTHER_FILE_BYTES = 8 * 1024 * 1024;
const NO_SIDE_EFFECTS = ["core.splitIndex=false", "core.fsmonitor=false", "core.hooksPath=/dev/null"];
const LENIENT = ["core.safecrlf=false", "core.sparseCheckout=false"];
const AUTHOR = Object.fromEntries(
  ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"].map((key) => [`GIT_${key}`, "tether"]),
);

/** By path: the file that holds its future content, or null if it will be deleted. */
export type DraftFiles = ReadonlyMap<string, string | null>;

export interface SnapshotRequest {
  worktree: string;
  /** The files that the snapshot is about. */
  files: string[];
  /** Also take the other uncommitted files, among which git may find the other half of a rename. */
  withOtherDirtyFiles?: boolean;
  drafts?: DraftFiles;
}

export async function withScratchStore<T>(
  gitFolder: string,
  use: (scratch: ScratchStore) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "tether-"));
  try {
    await mkdir(join(folder, "objects"));
    return await use(new ScratchStore(gitFolder, folder));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export class ScratchStore {
  private readonly folder: string;
  private readonly env: NodeJS.ProcessEnv;

  constructor(gitFolder: string, folder: string) {
    this.folder = folder;
    this.env = {
      ...AUTHOR,
      GIT_LITERAL_PATHSPECS: "1",
      GIT_OBJECT_DIRECTORY: join(folder, "objects"),
      // Quoted, as the variable is a list and the path may hold a colon.
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${join(gitFolder, "objects").replace(/["\\]/g, "\\$&")}"`,
    };
  }

  /** Runs git so that it sees the scratch store too. */
  git(cwd: string, args: string[], options: GitOptions = {}): Promise<SubprocessResult> {
    const settings = [...NO_SIDE_EFFECTS, ...LENIENT].flatMap((setting) => ["-c", setting]);
    return git(cwd, [...settings, ...args], { ...options, env: { ...this.env, ...options.env } });
  }

  async output(cwd: string, args: string[], options?: GitOptions): Promise<string> {
    const result = await this.git(cwd, args, options);
    if (result.code !== 0) throw gitFailure(result);
    return result.stdout;
  }

  /** The variables that give git an index and an empty working tree of its own. */
  async emptyCheckout(): Promise<{ GIT_INDEX_FILE: string; GIT_WORK_TREE: string }> {
    const tree = await mkdtemp(join(this.folder, "tree-"));
    return { GIT_INDEX_FILE: `${tree}.index`, GIT_WORK_TREE: tree };
  }

  /** The commit that the worktree would have once its drafts are written and its files committed. */
  async commit({
    worktree,
    files,
    withOtherDirtyFiles,
    drafts = new Map(),
  }: SnapshotRequest): Promise<string> {
    const status = await gitStatus(worktree, withOtherDirtyFiles ? [] : files);
    const dirty = dirtyFiles(status).filter((path) => files.includes(path) || isSmall(join(worktree, path)));
    if (status.head && dirty.length === 0 && drafts.size === 0) return status.head;

    const checkout = await this.emptyCheckout();
    const env = { GIT_INDEX_FILE: checkout.GIT_INDEX_FILE };
    await this.output(worktree, ["read-tree", status.head ?? "--empty"], { env });
    await this.stage(worktree, dirty, env);
    // The drafts are staged from a tree of their own, to pass the same filters and line-end rules as with `git add`.
    for (const [path, draft] of drafts) {
      if (draft) await copyAs(draft, join(checkout.GIT_WORK_TREE, path), join(worktree, path));
    }
    await this.stage(worktree, [...drafts.keys()], checkout);

    const tree = (await this.output(worktree, ["write-tree"], { env })).trim();
    const parents = status.head ? ["-p", status.head] : [];
    const commit = ["commit-tree", "--no-gpg-sign", "-m", "Snapshot", ...parents, tree];
    return (await this.output(worktree, commit)).trim();
  }

  private async stage(worktree: string, paths: string[], env: NodeJS.ProcessEnv): Promise<void> {
    if (paths.length === 0) return;
    const args = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    await this.output(worktree, args, { env, input: paths.map((path) => `${path}\0`).join("") });
  }
}

function isSmall(file: string): boolean {
  try {
    return lstatSync(file).size <= MAX_OTHER_FILE_BYTES;
  } catch {
    return true;
  }
}

async function copyAs(draft: string, copy: string, original: string): Promise<void> {
  await mkdir(dirname(copy), { recursive: true });
  await copyFile(draft, copy);
  const mode = (await stat(original).catch(() => undefined))?.mode ?? 0o644;
  await chmod(copy, mode | 0o600);
}
