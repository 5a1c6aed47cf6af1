import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { pathWithin, realDestination } from "../paths.ts";
import { git, records } from "./git.ts";
import { commonFolderOf, gitFolderOf } from "./head.ts";

/** The folders of a worktree's submodules that are checked out, at any depth, relative to it. */
export async function listSubmodules(worktree: string, repository = worktree): Promise<string[]> {
  if (!existsSync(join(repository, ".gitmodules"))) return [];
  const query = ["config", "--file", ".gitmodules", "-z", "--get-regexp", "^submodule\\..*\\.path$"];
  const folders = records((await git(repository, query)).stdout)
    .map((entry) => realDestination(join(repository, entry.slice(entry.indexOf("\n") + 1))))
    .filter(
      (folder) => folder !== repository && pathWithin(repository, folder) && isSubmodule(worktree, folder),
    );
  const nested = await Promise.all(folders.map((folder) => listSubmodules(worktree, folder)));
  return [...folders.map((folder) => relative(worktree, folder)), ...nested.flat()];
}

/**
 * Whether a folder's repository is kept among the worktree's own modules. Only then is git safe to run in it: a
 * sandboxed command can write the config of any other.
 */
export function isSubmodule(worktree: string, folder: string): boolean {
  const modules = join(gitFolderOf(worktree), "modules");
  return pathWithin(modules, commonFolderOf(gitFolderOf(folder))) !== undefined;
}
