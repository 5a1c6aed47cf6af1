// Whether a worktree already has work that was done on another machine, going by blob ids alone.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { FileVersion } from "../../intents/change.ts";
import { actsOnFile, type Footprint } from "../../intents/footprint.ts";
import type { Intent } from "../../intents/intent.ts";
import { newReplacements } from "../../intents/ranges.ts";
import { type Blobs, withBlobs } from "../../system/git/blobs.ts";

/** What is known of a teammate's work on one file. */
export type FileWork = Pick<Footprint, "path" | "claims" | "extent">;

/** Whether a teammate's finished work on the `contested` files is here, committed or not. In doubt, it is not. */
export async function hasTakenIn(
  other: Intent,
  worktree: string,
  contested: (file: string) => boolean,
): Promise<boolean> {
  const files = [
    ...other.footprints.map(({ path }) => path),
    ...other.unmerged.flatMap((work) => work.files),
  ];
  const footprints = other.footprints.filter(({ path }) => contested(path));
  const hasFootprint = (file: string): boolean => footprints.some(({ path }) => path === file);
  if (
    files.length === 0 ||
    !files.filter(contested).every((file) => hasFootprint(file) && staysInside(file))
  ) {
    return false;
  }
  return withBlobs(worktree, async (blobs) => {
    for (const footprint of footprints) {
      const file = join(worktree, footprint.path);
      const current = lstatSync(file, { throwIfNoEntry: false }) ? file : null;
      if (!(await isTakenIn(blobs, footprint, current))) return false;
    }
    return true;
  }).catch(() => false);
}

/** Whether a worktree has a teammate's work on one file. `current` is that file as the worktree has it. */
export async function isTakenIn(blobs: Blobs, work: FileWork, current: FileVersion): Promise<boolean> {
  const { path, extent } = work;
  if (!extent || !(extent.result || actsOnFile(work, "remove"))) return false;
  const { base, result } = extent;
  const now = current === null || current === "unknown" ? current : await blobs.add(path, current);
  if (result && now === result) return true;

  const history = await blobs.history(path);
  // A tree that is older than the file lacks it too.
  if (!result && !now) return history.length > 0;
  // Work that puts an old version back finds that in the history as well, but from before its base.
  const [resultAt, baseAt] = [history.indexOf(result), history.indexOf(base)];
  if (resultAt !== -1 && (resultAt < baseAt || (!base && baseAt === -1))) return true;
  return Boolean(
    base && result && now && now !== "unknown" && (await hasSameLines(blobs, base, result, now)),
  );
}

/**
 * Whether `now` has all of their replacements. A squash or a rebase onto other changes to the file makes a
 * new blob, so ids do not tell. Their blob is here only if it was fetched.
 */
async function hasSameLines(blobs: Blobs, base: string, result: string, now: string): Promise<boolean> {
  if (!(await blobs.has(result)) || !(await blobs.has(base))) return false;
  const [theirs, ours] = await Promise.all([blobs.diff(base, result), blobs.diff(base, now)]);
  return theirs !== null && ours !== null && newReplacements(theirs, ours).length === 0;
}

function staysInside(path: string): boolean {
  return path.split("/").every((part) => !["", ".", "..", ".git"].includes(part));
}
