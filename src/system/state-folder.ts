// Where a clone's state is now. It moves into `.git` when its folder becomes a repository, and its master puts it
// back if it is deleted while agents are at work.
import { existsSync, lstatSync } from "node:fs";
import { basename, dirname, join } from "node:path";

export const LOCAL_FOLDER = ".tether";
export const DATABASE = "tether.db";
/** The file that marks a state folder which was made outside git, and has been moved. */
export const MOVED_MARK = "began-outside-git";

/** What all worktrees share: one folder, and with it one database and one master. */
export interface Clone {
  stateFolder: string;
}

/** The state folder that takes this one's place, which is itself as long as it has its database. */
export function currentStateFolder(clone: Clone): string {
  const root = projectRoot(clone);
  if (!root || holdsDatabase(clone.stateFolder)) return clone.stateFolder;
  return existsSync(join(root, ".git/HEAD")) ? join(root, ".git/tether") : join(root, LOCAL_FOLDER);
}

/** The state folder that the clone first had. Its trusted commands and its id on a team are named after that. */
export function firstStateFolder(clone: Clone): string {
  const root = projectRoot(clone);
  return root && existsSync(join(clone.stateFolder, MOVED_MARK))
    ? join(root, LOCAL_FOLDER)
    : clone.stateFolder;
}

/** The folder that has the state in its `.git` or its `.tether`. A submodule and a bare repository have none. */
export function projectRoot({ stateFolder }: Clone): string | undefined {
  const parent = dirname(stateFolder);
  if (basename(stateFolder) === LOCAL_FOLDER) return parent;
  return basename(parent) === ".git" ? dirname(parent) : undefined;
}

/** Whether the database itself is in this folder. A checkout's `.tether` has only a link to it. */
export function holdsDatabase(folder: string): boolean {
  try {
    return lstatSync(join(folder, DATABASE), { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
