// Replacing files so that it can be taken back: each old one is kept under a second name, which needs no room on the
// disk, and each new one arrives by a rename.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../core/errors.ts";
import { realDestination } from "../../system/paths.ts";

export interface Swap {
  path: string;
  /** Where the new file waits, and a digest of it. Null if the path is only removed. */
  replacement: { path: string; digest: string } | null;
  /** Where the old file is kept. Null if there is none. */
  backup: string | null;
}

/** Removals come first, as a folder may take a file's place, or a file a folder's. */
export function makeSwaps(swaps: Swap[], root: string): void {
  for (const { path, backup } of swaps) if (backup) keep(path, backup);
  for (const { path, replacement } of swaps) if (!replacement) remove(path, root);
  for (const { path, replacement } of swaps) if (replacement) move(replacement.path, path);
}

/** Takes back as much as was done. A file that somebody has changed since stays as it is. */
export function undoSwaps(swaps: Swap[], root: string): void {
  const isAsSwapped = ({ path, replacement }: Swap): boolean => digestOf(path) === replacement?.digest;
  for (const swap of swaps) if (!swap.backup && isAsSwapped(swap)) remove(swap.path, root);
  for (const swap of swaps) {
    const { path, backup } = swap;
    if (backup && statsOf(backup) && (isAsSwapped(swap) || !statsOf(path))) move(backup, path);
  }
}

/** Undefined for a folder, and where there is nothing. */
export function digestOf(path: string): string | undefined {
  const content = contentOf(path);
  return content && createHash("sha256").update(content).digest("hex");
}

/** A file's bytes, or a link's target. */
export function contentOf(path: string): Buffer | undefined {
  const stats = statsOf(path);
  if (stats?.isSymbolicLink()) return fs.readlinkSync(path, "buffer");
  return stats?.isFile() ? fs.readFileSync(path) : undefined;
}

/** Undefined also for a path that leads through a file or a link, where git sees nothing either. */
export function statsOf(path: string): fs.Stats | undefined {
  try {
    const stats = fs.lstatSync(path);
    return realDestination(dirname(path)).toLowerCase() === dirname(path).toLowerCase() ? stats : undefined;
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

function keep(path: string, backup: string): void {
  try {
    if (statsOf(path)?.isFile()) fs.linkSync(path, backup);
  } catch {
    // It is on another file system, or one without hard links.
  }
  if (!fs.existsSync(backup)) copy(path, backup);
}

function move(from: string, to: string): void {
  fs.mkdirSync(dirname(to), { recursive: true });
  if (statsOf(to)?.isDirectory()) fs.rmdirSync(to);
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    copy(from, to);
  }
}

/** Copies in such a way that `to` is never seen half written. */
function copy(from: string, to: string): void {
  const partial = `${to}.${process.pid}.partial`;
  try {
    fs.cpSync(from, partial, { verbatimSymlinks: true, preserveTimestamps: true });
    fs.renameSync(partial, to);
  } finally {
    fs.rmSync(partial, { force: true });
  }
}

/** Removes a file, and the folders that this leaves empty. */
function remove(path: string, root: string): void {
  fs.unlinkSync(path);
  try {
    for (let folder = dirname(path); folder !== root && folder !== process.cwd(); folder = dirname(folder))
      fs.rmdirSync(folder);
  } catch {
    // It is not empty.
  }
}
