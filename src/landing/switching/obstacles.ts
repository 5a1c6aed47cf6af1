// Making sure that a sync overwrites nothing that it has not merged.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { blobId } from "../../system/git/blob-id.ts";
import { ancestorsOf } from "../../system/paths.ts";
import type { Repository } from "../git/repository.ts";
import { type Change, editIndex } from "../git/trees.ts";
import { Blocked, Overtaken } from "../stops.ts";
import { contentOf, statsOf } from "./swaps.ts";

/** Throws unless each path holds what the sync takes it to hold. */
export async function refuseObstacles(repo: Repository, changes: Change[]): Promise<void> {
  const removed = new Set(changes.flatMap(({ path, before, after }) => (before && !after ? path : [])));
  const unlikeTheirBlobs: Change[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    const obstacle = after && obstacleTo(repo.worktree, path, removed);
    const content = contentOf(join(repo.worktree, path));
    const holds = (id: string | undefined): boolean => content !== undefined && blobId(content, id) === id;
    if (obstacle || (content && !before && !holds(after?.id))) {
      throw new Blocked(
        `${obstacle || path} is not tracked, and is in the way of a new file. Move it, then try again.`,
      );
    }
    if (content && before && !holds(before.id)) unlikeTheirBlobs.push(change);
  }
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

/** A file that is where one of the path's folders has to be, or in a folder that is where the path has to be. */
function obstacleTo(worktree: string, path: string, removed: Set<string>): string | undefined {
  const staysAsFile = (each: string): boolean =>
    statsOf(join(worktree, each))?.isDirectory() === false && !removed.has(each);
  const within = statsOf(join(worktree, path))?.isDirectory()
    ? readdirSync(join(worktree, path), { recursive: true, encoding: "utf8" }).map((name) => join(path, name))
    : [];
  return [...ancestorsOf(dirname(path)).slice(0, -1), ...within].find(staysAsFile);
}
