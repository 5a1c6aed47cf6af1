// What a command would throw away, placed in this clone's worktrees. Whatever lies outside them is nobody's work.
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import picomatch from "picomatch";
import { TetherError } from "../../core/errors.ts";
import type { Change, WorktreeDiscard } from "../../intents/change.ts";
import { type Discard, reachesFile } from "../../intents/discard.ts";
import { git } from "../../system/git/git.ts";
import type { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import { type ListedWorktree, listWorktrees } from "../../system/git/worktree-list.ts";
import { ancestorsOf, isCheckout, realDestination, realEntry } from "../../system/paths.ts";
import type { ShellScript } from "../checkpoints.ts";
import type { FolderRemoval } from "../shell/discards/folder-removals.ts";
import type { StashStep } from "../shell/discards/stash-steps.ts";
import { findHazards } from "../shell/discards.ts";

/** As many paths as fit in one frame to the master. */
const MOST_DISCARDED_PATHS = 2000;
const MOST_REF_MOVES = 500;

export type PlacedStashStep = StashStep & { worktree: string };

export interface PlacedHazards {
  discards: WorktreeDiscard[];
  refMoves: NonNullable<Change["refMoves"]>;
  stashSteps: PlacedStashStep[];
}

export async function placeHazards(
  { command, cwd, input }: ShellScript,
  worktrees: WorktreeFinder,
): Promise<PlacedHazards> {
  const found = findHazards(command, realDestination(cwd), { home: homedir(), kindOf, input });
  const removed = await Promise.all(found.removals.map((removal) => placeRemoval(removal, worktrees)));
  const discarded = await Promise.all(found.discards.map((discard) => placeDiscard(discard, worktrees)));
  const refMoves = await inThisRepository(atMost(MOST_REF_MOVES, "branches", found.refMoves), worktrees);
  const stashSteps = await inThisRepository(found.stashSteps, worktrees);
  const isSubsumed = ({ command, worktree }: WorktreeDiscard): boolean =>
    removed.flat().some((removal) => removal.command === command && removal.worktree === worktree);
  const files = discarded.flat().filter((discard) => !isSubsumed(discard));
  const discards = atMost(MOST_DISCARDED_PATHS, "paths", [...removed.flat(), ...files]);
  return { discards, refMoves, stashSteps };
}

/** Refuses a command with more hazards than can be checked. */
function atMost<T>(limit: number, what: string, hazards: T[]): T[] {
  if (hazards.length <= limit) return hazards;
  throw new TetherError(
    `a command would remove or replace ${hazards.length} ${what}, and at most ${limit} can be checked, so it was not run. Have it made in smaller parts.`,
  );
}

async function placeDiscard(discard: Discard, worktrees: WorktreeFinder): Promise<WorktreeDiscard[]> {
  // These act on a link itself. A redirect and the like write through it.
  const actsOnLinks = /^(?:git|rm|mv)\b/.test(discard.command);
  const resolve = actsOnLinks ? realEntry : realDestination;
  const reaches = discard.paths.length > 0 ? discard.paths.map((path) => [resolve(path)]) : [[]];
  const placed: WorktreeDiscard[] = [];
  for (const paths of reaches) {
    const folder = realDestination(discard.folder);
    const worktree = await worktrees.find(paths[0] ?? folder);
    if (worktree) placed.push({ ...discard, folder, paths, worktree });
  }
  return placed;
}

/** A discard of each worktree that goes with the folder, or whose git folder does. */
async function placeRemoval(removal: FolderRemoval, worktrees: WorktreeFinder): Promise<WorktreeDiscard[]> {
  const { gitFolder } = worktrees;
  const { command, reach, isUnsure } = removal;
  const folder = realDestination(removal.folder);
  if (!gitFolder || (reach !== "within" && !(await worktrees.find(folder)))) return [];
  const real = { ...removal, folder, paths: removal.paths.map(realEntry) };
  const removes = reach === "within" && reaches(real, gitFolder) ? "repository" : "worktree";
  const placed: WorktreeDiscard[] = [];
  for (const listed of listWorktrees(gitFolder).filter(({ root }) => isCheckout(root))) {
    if (!(await takes(real, listed))) continue;
    const worktree = listed.root;
    placed.push({
      command,
      folder,
      paths: [worktree],
      takes: ["modified", "untracked"],
      worktree,
      removes,
      isUnsure,
    });
  }
  return placed;
}

async function takes(removal: FolderRemoval, { root, gitFolder }: ListedWorktree): Promise<boolean> {
  const { reach, paths, folder } = removal;
  if (reach === "within") return reaches(removal, root) || reaches(removal, gitFolder);
  if (reach === "named") {
    const isLinked = kindOf(`${root}/.git`) === "file";
    return isLinked && (paths.includes(root) || picomatch.isMatch(root, paths, { dot: true, posix: true }));
  }
  // `git clean` takes only what lies inside the checkout that it runs in.
  const cleaned = ancestorsOf(folder).find(isCheckout);
  if (!cleaned || root === cleaned || !ancestorsOf(root).includes(cleaned) || !reaches(removal, root))
    return false;
  if (reach === "untracked or ignored") return true;
  const isIgnored = (await git(cleaned, ["check-ignore", "--quiet", "--", root])).code === 0;
  return isIgnored === (reach === "ignored");
}

function reaches(removal: FolderRemoval, path: string): boolean {
  return reachesFile(removal, path, { matchesHidden: removal.reach !== "within" });
}

/** Keeps what git would do in this clone itself. A submodule has its own branches and stash. */
async function inThisRepository<T extends { folder: string }>(
  items: T[],
  worktrees: WorktreeFinder,
): Promise<(T & { worktree: string })[]> {
  const placed: (T & { worktree: string })[] = [];
  for (const item of worktrees.gitFolder ? items : []) {
    const folder = realDestination(item.folder);
    // A folder that is not there yet may be a worktree that the same command adds.
    const worktree = existsSync(folder) ? await worktrees.find(folder) : await worktrees.around(folder);
    const repository = ancestorsOf(folder).find(isCheckout) ?? worktree;
    if (worktree && repository === worktree) placed.push({ ...item, folder, worktree });
  }
  return placed;
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}
