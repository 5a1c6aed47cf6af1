// Making sure that a sync overwrites nothing that it has not merged.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { blobId } from "../../system/git/blob-id.ts";
import { ancestorsOf } from "../../system/paths.ts";
import type { Repository } from "../git/repository.ts";
import { type Change, type Entry, editIndex } from "../git/trees.ts";
import { Blocked, Overtaken } from "../stops.ts";
import { contentOf, statsOf } from "./swaps.ts";

/** Throws unless each path holds what the sync takes it to hold. */
export async function refuseObstacles(repo: Repository, changes: Change[]): Promise<void> {
  const obstacle = untrackedInTheWay(repo.worktree, changes);
  if (obstacle)
    throw new Blocked(
      `${obstacle} is not tracked, and is in the way of a new file. Move it, then try again.`,
    );
  const unlikeTheirBlobs = changes.filter(
    ({ path, before }) => before && isOtherThan(before, join(repo.worktree, path)),
  );
  if (unlikeTheirBlobs.length === 0) return;

  // A filter or a line-end rule may be why, which only git can tell.
  const index = repo.newPath();
  await editIndex(repo, index, new Map(unlikeTheirBlobs.map(({ path, before }) => [path, before])));
  const { code, stdout } = await repo.run(["update-index", "--refresh"], { env: { GIT_INDEX_FILE: index } });
  if (code === 0) return;
  const path = /^(.*): needs update$/m.exec(stdout)?.[1] ?? "a file";
  throw new Overtaken(
    `${path} has changes that \`git status\` did not show: it is being written, or is marked as unchanged. ` +
      "Commit them or move them aside, then try again.",
  );
}

/** The first file of a worktree that git does not track, and that these changes would overwrite. */
export function untrackedInTheWay(worktree: string, changes: Change[]): string | undefined {
  const removed = new Set(changes.flatMap(({ path, before, after }) => (before && !after ? path : [])));
  for (const { path, before, after } of changes) {
    if (!after) continue;
    const obstacle = obstacleTo(worktree, path, removed);
    if (obstacle) return obstacle;
    if (!before && isOtherThan(after, join(worktree, path))) return path;
  }
  return undefined;
}

/** Whether there is a file, and it does not hold this entry's blob. */
function isOtherThan({ id }: Entry, file: string): boolean {
  const content = contentOf(file);
  return content ? blobId(content, id) !== id : false;
}

/** A file that is where one of the path's folders has to be, or in a folder that is where the path has to be. */
function obstacleTo(worktree: string, path: string, removed: Set<string>): string | undefined {
  const staysAsFile = (each: string): boolean =>
    statsOf(join(worktree, each))?.isDirectory() === false && !removed.has(each);
  const within = statsOf(join(worktree, path))?.isDirectory()
    ? readdirSync(join(worktree, path), { recursive: true, encoding: "utf8" }).map((name) => join(path, name))
    : [];
  return [...ancestorsOf(dirname(path)).slice(0, -1), ...within].find(staysAsFile);
}
