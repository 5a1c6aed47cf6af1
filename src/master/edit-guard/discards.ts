// Whether a command such as `git stash` would take away what a rival has written in that checkout.
import { join } from "node:path";
import type { Place, PlacedDiscard } from "../../core/change.ts";
import type { Overlap } from "../../core/collision.ts";
import { reachesFile } from "../../core/shell/discards.ts";
import { listSome, unique } from "../../core/text.ts";
import { type GitStatus, gitStatus } from "../../system/git-status.ts";
import type { Rival } from "./rivals.ts";

export async function findDiscarded(
  discard: PlacedDiscard,
  rival: Rival,
  isShared: (path: string) => boolean,
  inGit: boolean,
): Promise<Overlap[]> {
  const { command, worktree, takes } = discard;
  if (rival.against === "request") return [];
  const inReach = (place: Place): boolean =>
    place.worktree === worktree && reachesFile(discard, join(worktree, place.path));
  const written = rival.footprints.filter(inReach).map(({ path }) => path);
  const aboutToBe = rival.edits.filter(inReach);
  if (written.length + aboutToBe.length === 0) return [];

  const status: Pick<GitStatus, "modified" | "untracked"> = inGit
    ? await gitStatus(worktree)
    : { modified: [], untracked: written };
  const stateOf = (path: string): PlacedDiscard["takes"][number] =>
    status.untracked.includes(path) ? "untracked" : status.modified.includes(path) ? "modified" : "committed";
  // Finished work that is committed is safe on its branch, and nobody is relying on finding it here.
  const isAtRisk = (path: string): boolean =>
    takes.includes(stateOf(path)) && (rival.against === "work" || stateOf(path) !== "committed");
  const lost = unique([
    ...written.filter(isAtRisk),
    ...aboutToBe
      .filter(({ before }) => takes.includes(before ? "modified" : "untracked"))
      .map(({ path }) => path),
  ]);
  if (lost.length === 0) return [];
  const evidence = `has changes to ${listSome(lost, 3)} that ${command} would discard`;
  return [{ severity: lost.every(isShared) ? "notice" : "hold", evidence, cause: `discard by ${command}` }];
}
