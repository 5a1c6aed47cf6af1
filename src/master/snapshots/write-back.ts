// Writes a kept version over a file in a worktree, all at once or not at all.
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { onDisk } from "../../system/file-names.ts";
import { ancestorsOf } from "../../system/paths.ts";
import { currentVersion } from "./look.ts";
import type { Swap } from "./records.ts";
import { modeOf, type Versions } from "./versions.ts";

/** The name under which a file is prepared. It is always the same, so that one left by a kill is replaced. */
const STAGING = ".tether-restoring";

/** Whether the file now holds `to`. It is left if it no longer holds `from`, or something else is in the way. */
export async function writeBack(
  worktree: string,
  { path, from, to }: Swap,
  versions: Versions,
): Promise<boolean> {
  const name = join(worktree, path);
  const [file, folder, staging] = [onDisk(name), onDisk(dirname(name)), onDisk(join(dirname(name), STAGING))];
  const content = await versions.read(to);
  const current = await currentVersion(name, versions);
  if (current === to) return true;
  // A folder that has become a link could lead anywhere.
  if (content === "unknown" || ancestorsOf(dirname(path)).some((each) => isLink(join(worktree, each))))
    return false;
  try {
    rmSync(staging, { force: true });
    if (current !== from || current === "unkept") return false;
    if (content === null) rmSync(file);
    else {
      mkdirSync(folder, { recursive: true });
      if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) rmdirSync(file);
      stage(staging, content, modeOf(to));
      renameSync(staging, file);
    }
    return true;
  } catch {
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) rmSync(staging, { force: true });
    return false;
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(onDisk(path)).isSymbolicLink();
  } catch {
    return false;
  }
}

function stage(file: string | Buffer, content: Buffer, mode: string): void {
  if (mode === "link") symlinkSync(content, file);
  else {
    writeFileSync(file, content, { mode: 0o600, flag: "wx" });
    chmodSync(file, mode);
  }
}
