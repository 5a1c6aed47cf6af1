// Whether a call's edits, and the files that its intent has written, merge with the base branch.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { containsPath } from "../../core/paths.ts";
import type { Edit } from "../../intents/change.ts";
import { fileStamp } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { conflictingFiles, descendingFrom } from "../../system/git/merge-trial.ts";
import { withScratchStore } from "../../system/git/scratch-store.ts";
import { snapshotOfEdits } from "../edits/merging.ts";
import type { BaseChanges } from "./base-changes.ts";

/** Evidence of the first file that does not merge. An edit with an unknown result is left to `findUnjudged`. */
export async function findUnmergeable(
  base: BaseChanges,
  edits: Edit[],
  written: string[],
): Promise<string | undefined> {
  const { worktree } = base;
  try {
    const edited = await firstConflict(base, edits);
    if (edited) return `has changes that git cannot merge with this edit to ${edited}`;
  } catch (error) {
    const changed = edits.find(({ path }) => base.files.has(path));
    if (!changed) throw error;
    return `also changes ${changed.path}, and git could not try the merge (${messageOf(error)})`;
  }

  // A file that is being edited has just been tried, as it will be.
  const others = written.filter((path) => base.files.has(path) && !edits.some((edit) => edit.path === path));
  const stamp = others.map((path) => `${path} ${fileStamp(join(worktree, path))}`).join("\n");
  const asTheyAre = others.map((path) => ({
    worktree,
    path,
    before: "unknown",
    after: "unknown",
    overwrites: false,
  }));
  const earlier = await base.remember("written", stamp, () => firstConflict(base, asTheyAre));
  return earlier && `has changes that git cannot merge with those made here to ${earlier}`;
}

/** Evidence of an edit whose result is not known beforehand, to a file that the base has changed. */
export async function findUnjudged(base: BaseChanges, edits: Edit[]): Promise<string | undefined> {
  for (const { path, after } of edits) {
    if (after === "unknown" && base.files.has(path) && (await base.lacks(path)))
      return `also changes ${path}, and there is no telling whether the edits merge`;
  }
  return undefined;
}

async function firstConflict(base: BaseChanges, edits: Edit[]): Promise<string | undefined> {
  const { worktree, parts, missing, landed } = base;
  const atRisk = await Promise.all(edits.map(({ path }) => couldConflict(base, path)));
  if (!atRisk.includes(true)) return undefined;
  return withScratchStore(parts.gitFolder, async (scratch) => {
    const ours = await snapshotOfEdits(scratch, worktree, edits, false);
    if (ours.files.length === 0) return undefined;
    const commit = await descendingFrom(scratch, worktree, missing.tip, landed);
    return (await conflictingFiles(scratch, worktree, ours, { commit }))[0];
  });
}

/**
 * Whether a trial is worth its cost. Besides a file that the base has changed, a new one can conflict: with a
 * folder of its name, in a folder that has moved, or as the new name of a changed file.
 */
async function couldConflict(base: BaseChanges, path: string): Promise<boolean> {
  if (base.files.has(path)) return true;
  const { worktree, files, missing } = base;
  const isNew = async (): Promise<boolean> =>
    (await git(worktree, ["rev-parse", "--verify", "--quiet", `${missing.fork}:${path}`])).code !== 0;
  if (!(await base.remember(`new ${path}`, "", isNew))) return false;
  return [...files].some(
    ([other, { before, after }]) =>
      containsPath(other, path) ||
      containsPath(path, other) ||
      (after === null && dirname(other) !== "." && containsPath(dirname(other), path)) ||
      (before !== null && !existsSync(join(worktree, other))),
  );
}
