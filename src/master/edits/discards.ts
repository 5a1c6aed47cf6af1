// Whether a command such as `git stash` or `rm -r` would take away what another intent has in a worktree.

import { join, relative } from "node:path";
import { containsPath } from "../../core/paths.ts";
import { listSome, unique } from "../../core/text.ts";
import type { WorktreeDiscard, WorktreeFile } from "../../intents/change.ts";
import { claimedFiles } from "../../intents/claim.ts";
import { discardCause, reachesFile } from "../../intents/discard.ts";
import type { Footprint } from "../../intents/footprint.ts";
import type { Intent } from "../../intents/intent.ts";
import { MOST_MARKS, marksIn } from "../../intents/line-diff.ts";
import { isPlanned, overwrites } from "../../intents/verdicts/discard-rules.ts";
import type { OtherWork } from "../../intents/verdicts/other-work.ts";
import type { Overlap } from "../../intents/verdicts/plan-overlaps.ts";
import { readContent } from "../../system/files.ts";
import { hasMarker } from "../../system/git/conflict-markers.ts";
import { git } from "../../system/git/git.ts";
import { type GitStatus, gitStatus } from "../../system/git/status.ts";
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
      !(otherWork.against === "unmerged" && !removes && buildsOn(discard, target.path, author))
    );
  };
  const written = otherWork.footprints.filter(inReach);
  const aboutToBe = otherWork.edits.filter(inReach);
  // What a plain command writes may not be reported until it ends, so its claims stand in for that.
  const claimed = otherWork.other.worktree === worktree ? claimedFiles(otherWork.planned) : [];
  if (written.length + aboutToBe.length + claimed.length === 0) return [];

  const status = inGit || isCheckout(repository) ? await gitStatus(repository) : undefined;
  const lost = (["modified", "untracked"] as const)
    .flatMap((state) => (takes.includes(state) ? (status?.[state] ?? []) : []))
    .map((own) => relative(worktree, join(repository, own)))
    .filter((path) => claimed.some((folder) => containsPath(folder, path)))
    .filter((path) => inReach({ worktree, path }) && !author.changedFiles.includes(path));
  for (const [index, footprint] of written.entries()) {
    const state = await stateOf(footprint, repository, status, { mayRead: index < MOST_FILES_READ });
    if (takes.includes(state)) lost.push(footprint.path);
  }
  return unique([
    ...lost,
    ...aboutToBe
      .filter(({ before }) => takes.includes(before ? "modified" : "untracked"))
      .map(({ path }) => path),
  ]);
}

/** Whether a command changes finished work as its author means to: by its plan, or to resolve a conflict in it. */
function buildsOn(discard: WorktreeDiscard, path: string, author: Intent): boolean {
  if (isPlanned(discard, path, author)) return true;
  const isOwnOverwrite = overwrites(discard) && discard.worktree === author.worktree;
  const content = isOwnOverwrite && readContent(join(discard.worktree, path), MAX_READ_BYTES);
  return Buffer.isBuffer(content) && hasMarker(content.toString("latin1"));
}

function atRisk({ takes }: WorktreeDiscard, { against }: OtherWork): WorktreeDiscard["takes"] {
  // Finished work that is committed is safe on its branch, and nobody is relying on finding it here.
  if (against === "unmerged") return takes.filter((state) => state !== "committed");
  // A switch keeps uncommitted changes, but carries them off to another branch under their author's hands.
  return takes.includes("committed") ? [...takes, "modified"] : takes;
}

/** Where the work in one file stands. Outside git there is no `status`, and nothing is committed. */
async function stateOf(
  footprint: Footprint,
  repository: string,
  status: GitStatus | undefined,
  { mayRead }: { mayRead: boolean },
): Promise<WorktreeDiscard["takes"][number]> {
  const own = relative(repository, join(footprint.worktree, footprint.path));
  if (!status || status.untracked.includes(own)) return "untracked";
  if (!status.modified.includes(own)) return "committed";
  return mayRead && (await isInHead(footprint, repository, own)) ? "committed" : "modified";
}

/** Whether a footprint's lines have been committed, and the lines added to its file since are someone else's. */
async function isInHead(
  { worktree, path, wrote }: Footprint,
  repository: string,
  own: string,
): Promise<boolean> {
  const now = readContent(join(worktree, path), MAX_READ_BYTES);
  // A large footprint has only a sample of its marks.
  if (wrote.length >= MOST_MARKS || !Buffer.isBuffer(now)) return false;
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
