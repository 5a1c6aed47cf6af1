// One look at a worktree: which of its uncommitted files differ from the last look, and what they hold now.
import { type BigIntStats, lstatSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { containsPath } from "../../core/paths.ts";
import { onDisk } from "../../system/file-names.ts";
import { filesCommittedSince } from "../../system/git/committed.ts";
import { type GitStatus, gitStatus } from "../../system/git/status.ts";
import { listSubmodules } from "../../system/git/submodules.ts";
import { ancestorsOf } from "../../system/paths.ts";
import type { Heads, Watch, WatchedFile } from "./records.ts";
import { MAX_KEPT_BYTES, type Version, type Versions } from "./versions.ts";

/** How much one look keeps of files over `LARGE_BYTES`. */
const MAX_LARGE_BYTES_KEPT = 512 * 1024 * 1024;
const LARGE_BYTES = 1024 * 1024;
/** The coarsest clock of a file system. A second write within one tick would leave a file's times as they are. */
const TICK_MS = 2000;
const FILES_BETWEEN_PAUSES = 20;
/** Folders that a tool makes again, for when no .gitignore names them. */
const TOOL_FOLDER = /(?:^|\/)(?:__pycache__|node_modules|\.\w+_cache)\//;

export interface KnownTree {
  worktree: string;
  files: ReadonlyMap<string, WatchedFile>;
  /** Absent until git has been asked about it. */
  heads: Heads | undefined;
}

export interface LookRequest {
  /** The files to look at, whether or not git lists them. */
  named: string[];
  /** `named` looks at those alone, and does not ask git. */
  scope: "named" | "whole tree" | "whole tree, outside git";
  /** When the first of the running commands began. */
  writingSince: number;
}

/** A file that is not as it was known. */
export interface Sighting extends WatchedFile {
  path: string;
  before: Version;
  /** Nothing if it was not being watched. */
  known: WatchedFile | undefined;
  /** git lists it, or did, or it has just been committed. */
  isSeenByGit: boolean;
  /** `git` checked it out, or took it from a stash or a merge, so nobody here is its author. */
  change: "none" | "write" | "git";
}

export interface Look {
  sightings: Sighting[];
  /** The files of the commits that have been made here since the last look. */
  committed: ReadonlySet<string>;
  /** Absent if git was not asked. */
  heads: Heads | undefined;
  staged: Record<string, string>;
}

export async function lookAt(tree: KnownTree, request: LookRequest, versions: Versions): Promise<Look> {
  const { worktree, files } = tree;
  const { heads, listed, staged } = await askGit(worktree, request.scope);
  const earlier = tree.heads;
  const hasMoved = Boolean(heads && earlier && heads.commits["."] !== earlier.commits["."]);
  const committed = new Set(
    hasMoved ? await filesCommittedSince(worktree, earlier?.commits["."] ?? null) : [],
  );
  const stashed = heads && earlier ? heads.stashes - earlier.stashes : 0;
  const gitBroughtWork = stashed < 0 || Boolean(heads?.hasConflicts && !earlier?.hasConflicts);

  const named = new Set(request.named);
  const paths =
    request.scope === "named" ? named : new Set([...named, ...listed, ...committed, ...files.keys()]);
  const keep = keeperOf(versions);
  const sightings: Sighting[] = [];
  for (const path of paths) {
    const known = files.get(path);
    const stats = statsOf(join(worktree, path));
    const watch = watchOf(known, request.scope === "named" ? undefined : listed.has(path), named.has(path));
    const isSame = known?.stamp === stampOf(stats);
    if (isSame && known.watch === watch) continue;

    // Small files are kept without a wait, so a look at many has to let other requests in.
    if (sightings.length % FILES_BETWEEN_PAUSES === FILES_BETWEEN_PAUSES - 1) await setImmediate();
    const version = isSame ? known.version : await keep(join(worktree, path), stats);
    const isUncommitted = listed.has(path) || committed.has(path);
    // A file can come to be listed with no write at all, as when .gitignore changes.
    const wasClean =
      !known && earlier && isUncommitted && hasChangedSince(request.writingSince, worktree, path);
    const before = known?.version ?? (wasClean ? committedVersion(earlier, path) : version);
    const differs = before !== version || (version === "unkept" && Boolean(known?.stamp) && !isSame);
    const isGits = gitBroughtWork || ((hasMoved || stashed > 0) && !isUncommitted);
    const change = differs ? (isGits ? "git" : "write") : "none";
    const isSeenByGit = isUncommitted || known?.watch === "listed";
    const stamp = stats && Date.now() - Number(stats.ctimeMs) < TICK_MS ? "" : stampOf(stats);
    sightings.push({ path, before, version, stamp, watch, known, isSeenByGit, change });
  }
  return { sightings, committed, heads, staged };
}

/** The version that a file had in the commit that was checked out. */
export function committedVersion(heads: Heads | undefined, path: string): Version {
  const repositories = Object.keys(heads?.commits ?? {}).filter((folder) => containsPath(folder, path));
  const commit = heads ? heads.commits[repositories.at(-1) ?? "."] : "HEAD";
  return commit ? `commit:${commit}` : "absent";
}

/** What a file holds now. */
export function currentVersion(file: string, versions: Versions): Promise<Version> {
  return keeperOf(versions)(file, statsOf(file));
}

async function askGit(
  worktree: string,
  scope: LookRequest["scope"],
): Promise<Pick<Look, "heads" | "staged"> & { listed: Set<string> }> {
  const listed = new Set<string>();
  const staged: Look["staged"] = {};
  if (scope !== "whole tree") return { heads: undefined, listed, staged };

  const statusOf = async (folder: string): Promise<[string, GitStatus]> => [
    folder,
    await gitStatus(join(worktree, folder)),
  ];
  const [own, submodules] = await Promise.all([
    statusOf("."),
    listSubmodules(worktree).then((folders) => Promise.all(folders.map(statusOf))),
  ]);
  const commits: Heads["commits"] = {};
  for (const [folder, { head, modified, untracked, onlyStaged }] of [own, ...submodules]) {
    commits[folder] = head;
    for (const path of [...modified, ...untracked.filter((each) => !TOOL_FOLDER.test(each))])
      listed.add(join(folder, path));
    for (const [path, blob] of onlyStaged) staged[join(folder, path)] = blob;
  }
  const { branch, stashes, hasConflicts } = own[1];
  return { heads: { commits, branch, stashes, hasConflicts }, listed, staged };
}

/** Why a file is to be watched from now on. `isListed` is unknown if git was not asked. */
function watchOf(known: WatchedFile | undefined, isListed: boolean | undefined, isNamed: boolean): Watch {
  if (isListed === undefined) return known?.watch ?? "named";
  if (isListed) return "listed";
  return known?.watch === "hidden" ? "hidden" : isNamed ? "named" : "no";
}

/** Whether a file has been written or removed since then, or may have been moved with one of its folders. */
function hasChangedSince(time: number, worktree: string, path: string): boolean {
  return ancestorsOf(path)
    .filter((entry) => entry !== ".")
    .some((entry) => {
      try {
        return lstatSync(join(worktree, entry)).ctimeMs >= time - TICK_MS;
      } catch {
        return true;
      }
    });
}

/** A function that keeps files, within one look's allowance for large ones. */
function keeperOf(versions: Versions): (file: string, stats: BigIntStats | undefined) => Promise<Version> {
  let allowance = MAX_LARGE_BYTES_KEPT;
  return async (file, stats) => {
    if (!stats) return "absent";
    const size = Number(stats.size);
    if (size > LARGE_BYTES) {
      if (size > Math.min(allowance, MAX_KEPT_BYTES)) return "unkept";
      allowance -= size;
    }
    return versions.keepFile(file, stats.isSymbolicLink() ? "link" : (stats.mode & 0o777n).toString(8));
  };
}

/** Nothing unless it is a file or a link. */
function statsOf(file: string): BigIntStats | undefined {
  try {
    const stats = lstatSync(onDisk(file), { bigint: true, throwIfNoEntry: false });
    return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
  } catch {
    return undefined;
  }
}

function stampOf(stats: BigIntStats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : "absent";
}
