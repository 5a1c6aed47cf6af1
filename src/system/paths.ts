// tether's folders for each user, and paths as the file system resolves them.
import { accessSync, constants, existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { codeOf, TetherError } from "../core/errors.ts";

export function userConfigFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "tether");
}

export function userCacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tether");
}

/** A private folder whose path is short enough for a Unix socket, which allows about 100 bytes. */
export function runtimeFolder(): string {
  const preferred = process.env.XDG_RUNTIME_DIR ? [join(process.env.XDG_RUNTIME_DIR, "tether")] : [];
  const flaws: string[] = [];
  for (const folder of [...preferred, `/tmp/tether-${process.getuid?.()}`]) {
    const flaw = flawOfRuntimeFolder(folder);
    if (!flaw) return folder;
    flaws.push(`${folder} ${flaw}`);
  }
  throw new TetherError(
    `there is no folder for tether's socket: ${flaws.join(", and ")}. ` +
      "Set XDG_RUNTIME_DIR to a folder of yours with a short path.",
  );
}

/** Makes the folder, and says why it cannot be the runtime folder. Undefined if it can. */
function flawOfRuntimeFolder(folder: string): string | undefined {
  if (!isAbsolute(folder)) return "is not an absolute path";
  if (Buffer.byteLength(folder) > 70) return "is too long a path";
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stats = lstatSync(folder);
    if (!stats.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) !== 0)
      return "is not a folder private to you";
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch (error) {
    return `cannot be written (${codeOf(error)})`;
  }
}

/** The folder itself, then each one above it. */
export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}

/** Whether this is the root of a repository, a linked worktree or a submodule. */
export function isCheckout(folder: string): boolean {
  return existsSync(join(folder, ".git"));
}

/** The root of the innermost repository, linked worktree or submodule that holds this path. */
export function checkoutOf(path: string): string | undefined {
  return ancestorsOf(path).find(isCheckout);
}

/** Where a write to `path` would land: through symlinks, even if the file does not exist yet. */
export function realDestination(path: string, linksLeft = 40): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
  }
  const inRealFolder = join(realDestination(dirname(path), linksLeft), basename(path));
  try {
    const target = resolve(dirname(inRealFolder), readlinkSync(inRealFolder));
    return linksLeft > 0 ? realDestination(target, linksLeft - 1) : inRealFolder;
  } catch {
    return inRealFolder;
  }
}

/** The real path of the entry itself, for what acts on a symlink and leaves its target alone, as a removal does. */
export function realEntry(path: string): string {
  return join(realDestination(dirname(path)), basename(path));
}

/** `path` relative to `folder`, or nothing if it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  const inside = relative(folder, path) || ".";
  return inside === ".." || inside.startsWith("../") ? undefined : inside;
}
