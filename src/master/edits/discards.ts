// Whether a command such as `git stash` would take away what another intent has written in that checkout.

import { join, relative } from "node:path";
import { listSome, unique } from "../../core/text.ts";
import type { WorktreeDiscard, WorktreeFile } from "../../intents/change.ts";
import { reachesFile } from "../../intents/discard.ts";
import type { OtherWork } from "../../intents/verdicts/other-work.ts";
import type { Overlap } from "../../intents/verdicts/plan-overlaps.ts";
import { gitStatus } from "../../system/git/status.ts";
import { ancestorsOf, isCheckout } from "../../system/paths.ts";

export async function findDiscarded(
  discard: WorktreeDiscard,
  otherWork: OtherWork,
  isShared: (path: string) => boolean,
  inGit: boolean,
): Promise<Overlap[]> {
  const { command, worktree } = discard;
  if (otherWork.against === "request") return [];
  const takes = atRisk(discard, otherWork);
  // git stops at the edge of its own repository, which may be a submodule of the worktree.
  const isGit = command.startsWith("git ");
  const repository = repositoryOf(discard.paths[0] ?? discard.folder) ?? worktree;
  const inReach = (target: WorktreeFile): boolean => {
    const file = join(target.worktree, target.path);
    return (
      target.worktree === worktree &&
      reachesFile(discard, file) &&
      (!isGit || repositoryOf(file) === repository)
    );
  };
  const written = otherWork.footprints.filter(inReach).map(({ path }) => path);
  const aboutToBe = otherWork.edits.filter(inReach);
  if (written.length + aboutToBe.length === 0) return [];

  const status = inGit ? await gitStatus(repository) : undefined;
  const stateOf = (path: string): WorktreeDiscard["takes"][number] => {
    const own = relative(repository, join(worktree, path));
    if (!status || status.untracked.includes(own)) return "untracked";
    return status.modified.includes(own) ? "modified" : "committed";
  };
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

function atRisk({ takes }: WorktreeDiscard, { against }: OtherWork): WorktreeDiscard["takes"] {
  // Finished work that is committed is safe on its branch, and nobody is relying on finding it here.
  if (against === "unmerged") return takes.filter((state) => state !== "committed");
  // A switch keeps uncommitted changes, but carries them off to another branch under their author's hands.
  return takes.includes("committed") ? [...takes, "modified"] : takes;
}

function repositoryOf(path: string): string | undefined {
  return ancestorsOf(path).find(isCheckout);
}
