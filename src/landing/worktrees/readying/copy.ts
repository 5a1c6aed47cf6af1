// Copying ignored files from one worktree to another, so that no write in either shows in the other.

import fs from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { pathWithSystemTools } from "../../../system/executable.ts";
import { namesIn } from "../../../system/folders.ts";
import { records } from "../../../system/git/git.ts";
import { pathWithin, realEntry } from "../../../system/paths.ts";
import { run } from "../../../system/subprocess.ts";
import type { Site } from "../site.ts";
import { Trash } from "../trash.ts";

const STAGING = ".tether-copy-";
/** Both share blocks, copy-on-write, where the file system can. Node's own copy does not on macOS, and is slower. */
const CP_OPTIONS = process.platform === "darwin" ? ["-a", "-c"] : ["-a", "--reflink=auto"];
const MOST_AT_ONCE = 4;
const TIMEOUT_MS = 30 * 60_000;

/** The roots of the two worktrees. */
export interface Route {
  from: string;
  to: string;
}

/**
 * Gives `fill` a path at which to build each of `paths`, and then moves them all into the worktree. So a kill leaves
 * no part of one. The folder in which they are built hides itself from git.
 */
export async function placeWhole(
  site: Site,
  root: string,
  paths: string[],
  fill: (path: string, draft: string) => Promise<void> | void,
): Promise<void> {
  // The `cp` of a killed command may still be writing in its folder.
  const trash = new Trash(site);
  const abandoned = namesIn(root).filter((name) => name.startsWith(STAGING));
  for (const name of abandoned) trash.add(join(root, name));
  if (abandoned.length > 0) await trash.empty();
  if (paths.length === 0) return;
  const staging = fs.mkdtempSync(join(root, STAGING));
  try {
    fs.writeFileSync(join(staging, ".gitignore"), "*\n");
    for (const [index, path] of paths.entries()) await fill(path, join(staging, String(index)));
    for (const [index, path] of paths.entries()) {
      fs.mkdirSync(dirname(join(root, path)), { recursive: true });
      fs.renameSync(join(staging, String(index)), join(root, path));
    }
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Copies a folder's entries to a new folder, on several cores. */
export async function copyFolder(source: string, copy: string): Promise<void> {
  fs.mkdirSync(copy);
  const names = fs.readdirSync(source).map((name) => `./${name}`);
  const shares = Math.min(availableParallelism(), MOST_AT_ONCE, names.length);
  const copies = Array.from({ length: shares }, (_, share) =>
    tool("cp", [...CP_OPTIONS, ...names.filter((_name, index) => index % shares === share), copy], source),
  );
  // A failure is thrown only once nothing writes in the copy any more.
  await Promise.allSettled(copies);
  await Promise.all(copies);
}

/**
 * What the copy of the symlink at `path` points to: the same file of its own worktree, or the same file outside,
 * wherever that is from there.
 */
export function targetOfCopy({ from, to }: Route, path: string, target: string): string {
  const named = resolve(from, dirname(path), target);
  const inside = pathWithin(from, named) ?? pathWithin(from, realEntry(named));
  if (inside === undefined) return named;
  const isSelfContained = !isAbsolute(target) && !join(dirname(path), target).startsWith("../");
  return isSelfContained ? target : relative(join(to, dirname(path)), join(to, inside)) || ".";
}

/** The paths in a folder that pass the tests of `find`, relative to it. */
export async function findIn(folder: string, tests: string[]): Promise<string[]> {
  return records(await tool("find", [".", "(", ...tests, ")", "-print0"], folder));
}

/** Whether anything in these folders was written, added or removed after `file` was written. */
export async function hasChangedSince(folders: string[], file: string): Promise<boolean> {
  const changed = await Promise.all(folders.map((folder) => findIn(folder, ["-cnewer", file]))).catch(
    () => undefined,
  );
  return changed?.some((paths) => paths.length > 0) ?? true;
}

async function tool(file: string, args: string[], cwd: string): Promise<string> {
  const env = { PATH: pathWithSystemTools() };
  const { code, stdout, stderr } = await run({ file, args }, { cwd, env, timeoutMs: TIMEOUT_MS });
  if (code !== 0) throw new Error(stderr.split("\n")[0] || `${file} did not finish`);
  return stdout;
}
