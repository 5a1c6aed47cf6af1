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
  const { command, worktree } = discard;
  if (rival.against === "request") return [];
  const takes = atRisk(discard, rival);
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
  const lost = unique([
    ...written.filter((path) => takes.includes(stateOf(path))),
    ...aboutToBe
      .filter(({ before }) => takes.includes(before ? "modified" : "untracked"))
      .map(({ path }) => path),
  ]);
  if (lost.length === 0) return [];
  const evidence = `has changes to ${listSome(lost, 3)} that ${command} would discard`;
  return [{ severity: lost.every(isShared) ? "notice" : "hold", evidence, cause: `discard by ${command}` }];
}

function atRisk({ takes }: PlacedDiscard, { against }: Rival): PlacedDiscard["takes"] {
  // Finished work that is committed is safe on its branch, and nobody is relying on finding it here.
  if (against === "unmerged") return takes.filter((state) => state !== "committed");
  // A switch keeps uncommitted changes, but carries them off to another branch under their author's hands.
  return takes.includes("committed") ? [...takes, "modified"] : takes;
}
