// Tells which parts of a checkout may have changed. To find that out, git has to look at every file.
import { type Dirent, lstatSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix, resolve } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { inodeOf } from "../../system/files.ts";
import { git, gitFailure, records } from "../../system/git/git.ts";
import { commonFolderOf, gitFolderOf } from "../../system/git/head.ts";
import type { Logger } from "../../system/logger.ts";
import { isCheckout } from "../../system/paths.ts";
import { stampOf } from "./file-loader.ts";
import { FolderWatchers } from "./folder-watchers.ts";
import { type Listing, NEVER_ENTERED } from "./listing.ts";
import { isTurnOver, nextTurn } from "./turns.ts";

const EVERYTHING = ["."];
/** git compares each path that it is asked about with each that it tracks. Past this many, it is quicker to list all. */
const MOST_PATHS = 100;
const RULE_FILE = /(?:^|\/)\.git(?:ignore|attributes)$/;

export class TreeWatch {
  private readonly root: string;
  private readonly log: Logger;
  private watchers: FolderWatchers | undefined;
  private isClosed = false;
  private rootInode: number | undefined;
  private settings: { files: string[]; stamp: string | undefined } = { files: [], stamp: undefined };
  /** The folders that are not watched because git ignores them. */
  private readonly ignored = new Set<string>();
  /** Paths that have to be listed, though no event will say so. */
  private unlisted: string[] = [];

  constructor(root: string, log: Logger) {
    this.root = root;
    this.log = log;
  }

  /** Calls `list` with the paths that may have changed since the last call, if any. That is "." where in doubt. */
  async follow(list: (paths: string[]) => Promise<Listing>): Promise<void> {
    const paths = await this.changedPaths().catch((error) => this.giveUp(error));
    if (paths.length === 0) return;
    this.unlisted = EVERYTHING;
    const listing = await list(paths);
    this.unlisted = await this.watchFoldersOf(listing).catch((error) => this.giveUp(error));
  }

  close(): void {
    this.isClosed = true;
    void this.watchers?.remove(EVERYTHING);
    this.watchers = undefined;
  }

  private async changedPaths(): Promise<string[]> {
    if (this.isClosed || !isCheckout(this.root)) return EVERYTHING;
    this.watchers ??= new FolderWatchers(this.root);
    const { watchers } = this;
    const events = await watchers.takeChanges();
    const inode = inodeOf(this.root);
    const isNewCheckout = inode !== this.rootInode || events.some((path) => posix.basename(path) === ".git");
    this.rootInode = inode;
    const hasNewRules = (await this.haveSettingsChanged()) || events.some((path) => RULE_FILE.test(path));

    // A folder is watched before it is listed, so that no write falls between the two.
    const suspects = isNewCheckout ? EVERYTHING : [...events, ...(hasNewRules ? this.ignored : [])];
    await watchers.remove(suspects);
    await this.watchTrees(suspects.filter((path) => this.isFolder(path)));
    const paths = [...this.unlisted, ...events];
    return isNewCheckout || hasNewRules || paths.length > MOST_PATHS ? EVERYTHING : paths;
  }

  /** Watches these folders and all below them in which a new file would be listed, though they may have none now. */
  private async watchTrees(tops: string[]): Promise<void> {
    for (let level = tops; level.length > 0; ) {
      const below: string[][] = [];
      for (const folder of await this.withoutIgnored(level)) {
        if (this.watch(folder)) below.push(this.foldersIn(folder));
        if (isTurnOver()) await nextTurn();
      }
      level = below.flat();
    }
  }

  /** Watches the ignored folders that have tracked files, and returns those that were not watched yet. */
  private async watchFoldersOf(listing: Listing): Promise<string[]> {
    if (!this.watchers) return EVERYTHING;
    const folders = new Set<string>();
    for (const path of listing.keys())
      for (let up = posix.dirname(path); !folders.has(up); up = posix.dirname(up)) folders.add(up);
    return [...folders].filter((folder) => this.watch(folder));
  }

  private watch(folder: string): boolean {
    return this.watchers?.has(folder) === false && this.watchers.add(folder);
  }

  private async withoutIgnored(folders: string[]): Promise<string[]> {
    if (folders.includes(".")) return EVERYTHING;
    // The dot keeps a leading colon from reading as a pathspec's magic.
    const input = folders.map((folder) => `./${folder}\0`).join("");
    const result = await git(this.root, ["check-ignore", "--no-index", "-z", "--stdin"], { input });
    if (result.code !== 0 && result.code !== 1) throw gitFailure(result);
    for (const folder of folders) this.ignored.delete(folder);
    for (const folder of records(result.stdout)) this.ignored.add(folder.slice("./".length));
    return folders.filter((folder) => !this.ignored.has(folder));
  }

  private foldersIn(folder: string): string[] {
    const entries = entriesOf(join(this.root, folder));
    const isOtherCheckout = folder !== "." && isCheckout(join(this.root, folder));
    return entries
      .filter((entry) => entry.isDirectory() && !isOtherCheckout && !NEVER_ENTERED.has(entry.name))
      .map(({ name }) => posix.join(folder, name));
  }

  private isFolder(path: string): boolean {
    try {
      return !NEVER_ENTERED.has(posix.basename(path)) && lstatSync(join(this.root, path)).isDirectory();
    } catch {
      return false;
    }
  }

  private async haveSettingsChanged(): Promise<boolean> {
    const stamp = stampOfAll(this.settings.files);
    // One is too new to vouch for, so it will count as changed next time too.
    if (stamp === undefined) return true;
    if (stamp === this.settings.stamp) return false;
    const files = await gitSettingFiles(this.root);
    this.settings = { files, stamp: stampOfAll(files) };
    return true;
  }

  private giveUp(error: unknown): string[] {
    this.log.info(
      { worktree: this.root, reason: messageOf(error) },
      "git will list this worktree for every plan",
    );
    this.close();
    return EVERYTHING;
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function stampOfAll(files: string[]): string | undefined {
  const stamps = files.map((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? stampOf(stats) : "none";
  });
  return stamps.includes(undefined) ? undefined : stamps.join();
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
