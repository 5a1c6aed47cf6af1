// Tells that nothing in a checkout has changed, by the evidence that git would use but without starting it.
// If git listed the files for every plan, a plan's verdict would take about twice as long.
import { lstatSync, readdirSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix, resolve } from "node:path";
import { git, records } from "../../system/git/git.ts";
import { commonFolderOf, gitFolderOf } from "../../system/git/head.ts";
import { type Listing, NEVER_ENTERED } from "./listing.ts";

/** The longest tick of a file system's clock. A file that is written twice within one keeps its stamp. */
export const COARSEST_TICK_MS = 2000;
/** The limit on stamps. Past it, git is as quick, and does not hold up the event loop. */
const MOST_STAMPS = 3000;

type StatFunction = (path: string) => Stats | undefined;
const atLink: StatFunction = (path) => lstatSync(path, { throwIfNoEntry: false });
const atTarget: StatFunction = (path) => statSync(path, { throwIfNoEntry: false });

export class TreeStamps {
  private readonly stamps: { path: string; stat: StatFunction; stamp: Stamp }[] = [];
  private readonly listedAt: number;

  /** Stamps a checkout. Undefined if it is too large, or may have changed since `listedAt`. */
  static async take(root: string, listing: Listing, listedAt: number): Promise<TreeStamps | undefined> {
    if (listing.size > MOST_STAMPS) return undefined;
    const tree = new TreeStamps(listedAt);
    try {
      for (const path of listing.keys()) tree.add(join(root, path), atLink);
      await tree.addFolders(root, listing);
      for (const path of await gitSettingFiles(root)) tree.add(path, atTarget);
      return tree;
    } catch {
      return undefined;
    }
  }

  private constructor(listedAt: number) {
    this.listedAt = listedAt;
  }

  areUnchanged(): boolean {
    try {
      return this.stamps.every(({ path, stat, stamp }) => isSame(stamp, stat(path)));
    } catch {
      return false;
    }
  }

  /** Stamps every folder in which a new file would be listed, though it may have none now. */
  private async addFolders(root: string, listing: Listing): Promise<void> {
    const inUse = new Set(["."]);
    for (const path of listing.keys())
      for (let up = posix.dirname(path); !inUse.has(up); up = posix.dirname(up)) inUse.add(up);

    for (let folders = [...inUse]; folders.length > 0; ) {
      const others = folders
        .flatMap((folder) => this.addFolder(root, folder))
        .filter((folder) => !inUse.has(folder) && !listing.has(folder));
      folders = await notIgnored(root, others);
    }
  }

  /** Stamps one folder, and returns the folders in it. */
  private addFolder(root: string, folder: string): string[] {
    const path = join(root, folder);
    this.add(path, atTarget);
    const entries = readdirSync(path, { withFileTypes: true });
    // A .gitignore that ignores itself is not listed.
    if (entries.some(({ name }) => name === ".gitignore")) this.add(join(path, ".gitignore"), atLink);
    return entries
      .filter((entry) => entry.isDirectory() && !NEVER_ENTERED.has(entry.name))
      .map(({ name }) => posix.join(folder, name));
  }

  private add(path: string, stat: StatFunction): void {
    const stats = stat(path);
    const changedAt = stats?.ctimeMs ?? 0;
    if (changedAt > this.listedAt - COARSEST_TICK_MS) throw new Error(`${path} is too new to vouch for`);
    if (this.stamps.length >= MOST_STAMPS) throw new Error("there is too much to stamp");
    const stamp = stats && { ino: stats.ino, size: stats.size, mtimeMs: stats.mtimeMs, ctimeMs: changedAt };
    this.stamps.push({ path, stat, stamp });
  }
}

type Stamp = Pick<Stats, "ino" | "size" | "mtimeMs" | "ctimeMs"> | undefined;

function isSame(a: Stamp, b: Stamp): boolean {
  return a?.ctimeMs === b?.ctimeMs && a?.mtimeMs === b?.mtimeMs && a?.ino === b?.ino && a?.size === b?.size;
}

async function notIgnored(root: string, folders: string[]): Promise<string[]> {
  if (folders.length === 0) return [];
  // The dot keeps a leading colon from reading as a pathspec's magic.
  const input = folders.map((folder) => `./${folder}\0`).join("");
  const { stdout } = await git(root, ["check-ignore", "-z", "--stdin"], { input });
  const ignored = new Set(records(stdout));
  return folders.filter((folder) => !ignored.has(`./${folder}`));
}

/** The files that say what is tracked and what is ignored, besides the .gitignore files. */
async function gitSettingFiles(root: string): Promise<string[]> {
  const own = gitFolderOf(root);
  const userFolder = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const excludes = await git(root, ["config", "-z", "--path", "--get", "core.excludesFile"]);
  return [
    ...["index", "config.worktree"].map((name) => join(own, name)),
    ...["config", "info/exclude"].map((name) => join(commonFolderOf(own), name)),
    ...["config", "ignore"].map((name) => join(userFolder, name)),
    join(homedir(), ".gitconfig"),
    ...records(excludes.stdout).map((path) => resolve(root, path)),
  ];
}
