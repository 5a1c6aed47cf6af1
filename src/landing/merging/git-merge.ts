// Git's own three-way merge of trees, with the user's merge drivers, from a base that the caller chooses.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { gitFailure, records } from "../../system/git/git.ts";
import type { Repository } from "../git/repository.ts";
import { type Entry, editIndex, indexOf, stageFiles, writeTree } from "../git/trees.ts";

const USAGE_ERROR = 129;
const STAGES = { 1: "base", 2: "ours", 3: "theirs" } as const;

/** Three trees. `ours` is what is being built on, and `theirs` has the changes to be put on it. */
export interface Sides<T = string> {
  base: T;
  ours: T;
  theirs: T;
}

export interface GitMerge {
  /** The result, with markers in the files that conflict. */
  tree: string;
  /** By path: the versions of each of those. */
  unmerged: Map<string, Partial<Sides<Entry>>>;
  /** What the markers call each side. */
  labels: Sides;
}

/** The repositories whose git has turned out to be older than 2.38. */
const onOldGit = new WeakSet<Repository>();

export async function gitMerge(repo: Repository, trees: Sides): Promise<GitMerge> {
  // Before 2.40, git takes no base but the one in the history. So each merge gets a history of three commits.
  const objects = repo.newFolder();
  const base = writeCommit(objects, trees.base, "base");
  const [ours, theirs] = [
    writeCommit(objects, trees.ours, "ours", base),
    writeCommit(objects, trees.theirs, "theirs", base),
  ];
  const labels = { base, ours, theirs };
  // Quoted, as the variable is a list and the path may hold a colon.
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${objects.replace(/["\\]/g, "\\$&")}"` };
  if (!onOldGit.has(repo)) {
    const merge = await repo.run(["merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs], {
      env,
    });
    const [tree, ...stages] = records(merge.stdout);
    if (tree && merge.code === (stages.length > 0 ? 1 : 0)) return { tree, unmerged: byPath(stages), labels };
    if (merge.code !== USAGE_ERROR) throw gitFailure(merge);
    onOldGit.add(repo);
  }
  return { ...(await mergeWithOldGit(repo, trees.ours, labels, env)), labels };
}

/** Git before 2.38 merges only in a working tree. It writes just the files that change, so an empty one does. */
async function mergeWithOldGit(
  repo: Repository,
  ourTree: string,
  { base, ours, theirs }: Sides,
  objects: NodeJS.ProcessEnv,
): Promise<Omit<GitMerge, "labels">> {
  const [index, folder] = [await indexOf(repo, ourTree), repo.newFolder()];
  const env = { ...objects, GIT_INDEX_FILE: index, GIT_DIR: repo.gitFolder, GIT_WORK_TREE: folder };
  const inFolder = (args: string[]) =>
    repo.run(["-c", "core.sparseCheckout=false", ...args], { env }, folder);
  const merge = await inFolder(["merge-recursive", base, "--", ours, theirs]);
  if (merge.code === 0) return { tree: await writeTree(repo, index), unmerged: new Map() };
  const unmerged = byPath(records((await inFolder(["ls-files", "--unmerged", "-z"])).stdout));
  if (merge.code !== 1 || unmerged.size === 0) throw gitFailure(merge);

  const paths = [...unmerged.keys()];
  await editIndex(repo, index, new Map(paths.map((path) => [path, unmerged.get(path)?.ours ?? null])));
  const unwritten = records((await inFolder(["ls-files", "--deleted", "-z", "--", ...paths])).stdout);
  writeFileSync(join(folder, ".git"), `gitdir: ${repo.gitFolder}\n`);
  await stageFiles(
    repo,
    index,
    paths.filter((path) => !unwritten.includes(path)),
    folder,
  );
  return { tree: await writeTree(repo, index), unmerged };
}

/** Parses records of `mode id stage<TAB>path`. */
function byPath(stages: string[]): GitMerge["unmerged"] {
  const unmerged: GitMerge["unmerged"] = new Map();
  for (const record of stages) {
    const [, mode = "", id = "", stage, path = ""] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? [];
    unmerged.set(path, { ...unmerged.get(path), [STAGES[Number(stage) as 1 | 2 | 3]]: { mode, id } });
  }
  return unmerged;
}

/** Writes a loose commit object, which saves starting git three times for each merge. */
function writeCommit(objects: string, tree: string, message: string, parent?: string): string {
  const people = ["author", "committer"].map((role) => `${role} - <> 0 +0000\n`).join("");
  const body = `tree ${tree}\n${parent ? `parent ${parent}\n` : ""}${people}\n${message}\n`;
  const object = `commit ${body.length}\0${body}`;
  const id = createHash(tree.length === 64 ? "sha256" : "sha1")
    .update(object)
    .digest("hex");
  mkdirSync(join(objects, id.slice(0, 2)), { recursive: true });
  writeFileSync(join(objects, id.slice(0, 2), id.slice(2)), deflateSync(object));
  return id;
}
