// Whether a command such as `git stash` or `rm -r` would take away what another intent has in a worktree.

import { join, relative } from "node:path";
import { listSome, unique } from "../../core/text.ts";
import type { WorktreeDiscard, WorktreeFile } from "../../intents/change.ts";
import { discardCause, reachesFile } from "../../intents/discard.ts";
import type { Footprint } from "../../intents/footprint.ts";
import type { Intent } from "../../intents/intent.ts";
import { marksIn } from "../../intents/line-diff.ts";
import { isPlanned } from "../../intents/verdicts/discard-rules.ts";
import type { OtherWork } from "../../intents/verdicts/other-work.ts";
import type { Overlap } from "../../intents/verdicts/plan-overlaps.ts";
import { readContent } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { gitStatus } from "../../system/git/status.ts";
import { ancestorsOf, isCheckout } from "../../system/paths.ts";

const MOST_FILES_READ = 50;
const MAX_READ_BYTES = 1024 * 1024;

export async function findDiscarded(
  discard: WorktreeDiscard,
  author: Intent,
  otherWork: OtherWork,
  inGit: boolean,
): Promise<Overlap[]> {
  if (otherWork.against === "request") return [];
  const { command, removes, isUnsure, worktree } = discard;
  const verb = `${command} ${isUnsure ? "may" : "would"}`;
  const hold = (evidence: string): Overlap[] => [
    { severity: "hold", evidence, cause: discardCause(command) },
  ];
  if (removes === "repository") return hold(`has work in this repository, whose git folder ${verb} remove`);
  if (removes && otherWork.against === "work" && otherWork.other.worktree === worktree)
    return hold(`works in the worktree ${worktree}, which ${verb} take away`);
  // Without `--force`, git leaves a worktree that has changes; a move takes them along.
  const keepsFiles = /^git worktree (?:remove|move)$/.test(command);
  const lost = keepsFiles ? [] : await filesAtRisk(discard, author, otherWork, inGit);
  if (lost.length > 0)
    return hold(
      `has changes to ${listSome(lost, 3)}${removes ? ` in ${worktree}` : ""} that ${verb} discard`,
    );
  const losesCommits =
    removes && command !== "git worktree move" && (await hasLooseCommits(worktree, otherWork));
  return losesCommits
    ? hold(`has commits on no branch in the worktree ${worktree}, which ${verb} take away`)
    : [];
}

async function filesAtRisk(
  discard: WorktreeDiscard,
  author: Intent,
  otherWork: OtherWork,
  inGit: boolean,
): Promise<string[]> {
  const { command, worktree, removes } = discard;
  const takes = atRisk(discard, otherWork);
  // git stops at the edge of its own repository, which may be a submodule of the worktree.
  const isGit = command.startsWith("git ") && !removes;
  const repository = repositoryOf(discard.paths[0] ?? discard.folder) ?? worktree;
  const inReach = (target: WorktreeFile): boolean => {
    const file = join(target.worktree, target.path);
    return (
      target.worktree === worktree &&
      reachesFile(discard, file) &&
      (!isGit || repositoryOf(file) === repository) &&
      !(otherWork.against === "unmerged" && !removes && isPlanned(discard, target.path, author))
    );
  };
  const written = otherWork.footprints.filter(inReach);
  const aboutToBe = otherWork.edits.filter(inReach);
  if (written.length + aboutToBe.length === 0) return [];

  const status = inGit ? await gitStatus(repository) : undefined;
  const lost: string[] = [];
  for (const [index, footprint] of written.entries()) {
    const own = relative(repository, join(worktree, footprint.path));
    const isModified = status?.modified.includes(own);
    const isCommitted =
      !isModified || (index < MOST_FILES_READ && (await isInHead(footprint, repository, own)));
    const state =
      !status || status.untracked.includes(own) ? "untracked" : isCommitted ? "committed" : "modified";
    if (takes.includes(state)) lost.push(footprint.path);
  }
  return unique([
    ...lost,
    ...aboutToBe
      .filter(({ before }) => takes.includes(before ? "modified" : "untracked"))
      .map(({ path }) => path),
  ]);
}

function atRisk({ takes }: WorktreeDiscard, { against }: OtherWork): WorktreeDiscard["takes"] {
  // Finished work that is committed is safe on its branch, and nobody is relying on finding it here.
  if (against === "unmerged") return takes.filter((state) => state !== "committed");
  // A switch keeps uncommitted changes, but carries them off to another branch under their author's hands.
  return takes.includes("committed") ? [...takes, "modified"] : takes;
}

/** Whether a footprint's lines have been committed, and the lines added to its file since are someone else's. */
async function isInHead(
  { worktree, path, wrote }: Footprint,
  repository: string,
  own: string,
): Promise<boolean> {
  const now = readContent(join(worktree, path), MAX_READ_BYTES);
  if (wrote.length === 0 || !Buffer.isBuffer(now)) return false;
  const committed = marksIn((await git(repository, ["cat-file", "blob", `HEAD:${own}`])).stdout);
  const added = [...marksIn(now.toString())].filter((mark) => !committed.has(mark));
  return (
    added.length > 0 &&
    wrote.some((mark) => committed.has(mark)) &&
    !wrote.some((mark) => added.includes(mark))
  );
}

/** Whether the other has written in a worktree whose HEAD has commits that no branch or tag has. */
async function hasLooseCommits(worktree: string, { footprints }: OtherWork): Promise<boolean> {
  if (!footprints.some((footprint) => footprint.worktree === worktree)) return false;
  const loose = await git(worktree, [
    "rev-list",
    "-1",
    "HEAD",
    "--not",
    "--branches",
    "--remotes",
    "--tags",
    "--",
  ]);
  return loose.stdout !== "";
}

function repositoryOf(path: string): string | undefined {
  return ancestorsOf(path).find(isCheckout);
}
