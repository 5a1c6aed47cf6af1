// Comparing and editing git's trees and indexes, with no file of a worktree touched.
import { writeFileSync } from "node:fs";
import { records } from "../../system/git/git.ts";
import { Blocked } from "../stops.ts";
import { nulSeparated, type Repository } from "./repository.ts";

export const SUBMODULE = "160000";
export const LINK = "120000";

export interface Entry {
  mode: string;
  id: string;
}

/** A path that differs between two trees. Null is a side that lacks it. */
export interface Change {
  path: string;
  before: Entry | null;
  after: Entry | null;
}

/** By path: what is to be there, or null for nothing. */
export type Edits = Map<string, Entry | null>;

export async function changesBetween(repo: Repository, before: string, after: string): Promise<Change[]> {
  if (before === after) return [];
  const diff = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", before, after];
  const fields = records(await repo.output(diff));
  const entry = (mode = "", id = ""): Entry | null => (Number(mode) === 0 ? null : { mode, id });
  return Array.from({ length: fields.length / 2 }, (_, index) => {
    const [oldMode, newMode, oldId, newId] = (fields[2 * index] ?? "").slice(1).split(" ");
    return { path: fields[2 * index + 1] ?? "", before: entry(oldMode, oldId), after: entry(newMode, newId) };
  });
}

export async function pathsBetween(repo: Repository, before: string, after: string): Promise<string[]> {
  return (await changesBetween(repo, before, after)).map(({ path }) => path);
}

export function editsOf(changes: Change[]): Edits {
  return new Map(changes.map(({ path, after }) => [path, after]));
}

/** `tree`, with these paths as `source` has them. */
export async function withPathsOf(
  repo: Repository,
  tree: string,
  source: string,
  paths: string[],
): Promise<string> {
  if (paths.length === 0) return tree;
  const wanted = new Set(paths);
  const changes = (await changesBetween(repo, tree, source)).filter(({ path }) => wanted.has(path));
  return editTree(repo, tree, editsOf(changes));
}

export async function editTree(repo: Repository, tree: string, edits: Edits): Promise<string> {
  if (edits.size === 0) return tree;
  const index = await indexOf(repo, tree);
  await editIndex(repo, index, edits);
  return writeTree(repo, index);
}

/** A scratch index that holds this tree. */
export async function indexOf(repo: Repository, tree: string): Promise<string> {
  const index = repo.newPath();
  await repo.output(["read-tree", tree], { env: { GIT_INDEX_FILE: index } });
  return index;
}

export async function editIndex(repo: Repository, index: string, edits: Edits): Promise<void> {
  if (edits.size === 0) return;
  const nothing = `0 ${"0".repeat(repo.setting("extensions.objectformat") === "sha256" ? 64 : 40)}`;
  const lines = [...edits].map(
    ([path, entry]) => `${entry ? `${entry.mode} ${entry.id}` : nothing}\t${path}`,
  );
  const options = { env: { GIT_INDEX_FILE: index }, input: nulSeparated(lines) };
  const unnamed = [...edits.keys()].find((path) => path.includes("\uFFFD"));
  if (unnamed) throw new Blocked(`the name of ${unnamed} is not UTF-8. Rename it, or merge with git.`);
  await repo.output(["update-index", "-z", "--index-info"], options);
}

/** Puts files of a worktree in a scratch index, through the same filters as `git add`. */
export async function stageFiles(
  repo: Repository,
  index: string,
  paths: string[],
  cwd?: string,
): Promise<void> {
  const options = { env: { GIT_INDEX_FILE: index }, input: nulSeparated(paths) };
  await repo.output(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], options, cwd);
}

export function writeTree(repo: Repository, index: string): Promise<string> {
  return repo.output(["write-tree"], { env: { GIT_INDEX_FILE: index } });
}

/** A blob's bytes. `name` is its id, or `tree:path`. */
export async function readBlob(repo: Repository, name: string): Promise<Buffer> {
  const { code, stdout } = await repo.run(["cat-file", "blob", name], { encoding: "latin1" });
  if (code !== 0) throw new Error(`git cannot read ${name}`);
  return Buffer.from(stdout, "latin1");
}

export function writeBlob(repo: Repository, content: Buffer): Promise<string> {
  const file = repo.newPath();
  writeFileSync(file, content);
  return repo.output(["hash-object", "-w", "--no-filters", file]);
}
