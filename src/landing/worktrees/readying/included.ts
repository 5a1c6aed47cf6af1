// Copying the main checkout's ignored files that match its .worktreeinclude, which is written like a .gitignore.

import fs from "node:fs";
import { join } from "node:path";
import { listSome } from "../../../core/text.ts";
import { gitOutput, records } from "../../../system/git/git.ts";
import { ignoredAmong } from "../../../system/git/ignored.ts";
import { realEntry } from "../../../system/paths.ts";
import { SETTINGS_FILE } from "../../../system/settings/settings.ts";
import { notingIgnoredFiles } from "../ignored-files.ts";
import type { Site } from "../site.ts";
import { placeWhole, targetOfCopy } from "./copy.ts";

const LIST = ".worktreeinclude";
/** Other repositories, which git lists as folders, tether's own files, and dependencies, which have their own rule. */
const LEFT_OUT = /\/$|^\.tether\/|(?:^|\/)node_modules(?:\/|$)/;

/** Copies those that the worktree lacks. Returns notes on any that could not be. */
export async function copyIncluded(site: Site, to: string): Promise<string[]> {
  const from = site.worktree;
  const list = [from, to].map((root) => join(root, LIST)).find((file) => fs.existsSync(file));
  if (!list) return [];
  const matching = records(
    await gitOutput(from, ["ls-files", "-z", "--others", "--ignored", `--exclude-from=${list}`]),
  );
  // A symlink of the branch's must not lead a copy out of the worktree.
  const hasRoom = (path: string): boolean => realEntry(path) === path && !isTaken(path);
  const wanted = await ignoredAmong(
    from,
    matching.filter((path) => !LEFT_OUT.test(path) && path !== SETTINGS_FILE && hasRoom(join(to, path))),
  );
  const safe = await ignoredAmong(to, wanted);
  const copy = (path: string, draft: string): void => {
    const source = join(from, path);
    if (fs.lstatSync(source).isSymbolicLink())
      fs.symlinkSync(targetOfCopy({ from, to }, path, fs.readlinkSync(source)), draft);
    else fs.copyFileSync(source, draft, fs.constants.COPYFILE_FICLONE);
  };
  if (safe.length > 0) await notingIgnoredFiles(to, () => placeWhole(site, to, safe, copy));
  const copied = new Set(safe);
  const exposed = wanted.filter((path) => !copied.has(path));
  return exposed.length === 0
    ? []
    : [
        `the branch's .gitignore would let these be committed, so they were not copied: ${listSome(exposed, 3)}.`,
      ];
}

function isTaken(path: string): boolean {
  try {
    return fs.lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // A file has the name of one of its folders.
    return true;
  }
}
