// Asks git itself whether two lines of work merge, so that renames, merge drivers and line ends count
// exactly as they will on the day.

import { dirname, join } from "node:path";
import { unique } from "../../core/text.ts";
import { ancestorsOf, isCheckout } from "../paths.ts";
import { gitFailure, records } from "./git.ts";
import { ignoredAmong } from "./ignored.ts";
import type { ScratchStore } from "./scratch-store.ts";

const USAGE_ERROR = 129;

export interface MergeSide {
  commit: string;
  /** The files that this side's author wrote. */
  files: string[];
}

/** One version of a file that git could not merge. */
interface Stage {
  path: string;
  blob: string;
}

/**
 * Those of `ours.files` that do not merge with `theirs.files`, under whatever name each has by now. If `theirs` is
 * only a commit, all of its changes count.
 */
export async function conflictingFiles(
  scratch: ScratchStore,
  worktree: string,
  ours: MergeSide,
  theirs: MergeSide | Pick<MergeSide, "commit">,
): Promise<string[]> {
  const stages = await unmergedStages(scratch, worktree, ours.commit, theirs.commit);
  if (stages.length === 0) return [];

  const ourBlobs = await blobsOf(scratch, worktree, ours, stages);
  if (!("files" in theirs)) return ours.files.filter((path) => stagesOf(path, ourBlobs, stages).length > 0);
  const theirBlobs = await blobsOf(scratch, worktree, theirs, stages);
  const touchesTheirs = theirs.files.some((path) => stagesOf(path, theirBlobs, stages).length > 0);
  const movedIntoTheirFolder = ({ path }: Stage): boolean =>
    !ours.files.includes(path) && theirs.files.some((file) => dirname(file) === dirname(path));
  return ours.files.filter((path) =>
    stagesOf(path, ourBlobs, stages).some((stage) => touchesTheirs || movedIntoTheirFolder(stage)),
  );
}

/** A commit with the same files, which git takes to descend from `ancestors` too, and so merges from them. */
export async function descendingFrom(
  scratch: ScratchStore,
  cwd: string,
  commit: string,
  ancestors: string[],
): Promise<string> {
  if (ancestors.length === 0) return commit;
  const parents = unique([commit, ...ancestors]).flatMap((parent) => ["-p", parent]);
  const args = ["commit-tree", "--no-gpg-sign", "-m", "Trial", ...parents, `${commit}^{tree}`];
  return (await scratch.output(cwd, args)).trim();
}

/** Every path at which a merge of these two commits would stop. */
export async function unmergedPaths(
  scratch: ScratchStore,
  cwd: string,
  ours: string,
  theirs: string,
): Promise<string[]> {
  const stages = await unmergedStages(scratch, cwd, ours, theirs);
  return [...new Set(stages.map(({ path }) => path.replace(/~[0-9a-f]{40,}$/, "")))];
}

/** The paths that a commit could hold: not ignored files, nor those of a repository within this one. */
export async function committable(worktree: string, paths: string[]): Promise<string[]> {
  const isNested = (path: string): boolean =>
    ancestorsOf(dirname(path)).some((folder) => folder !== "." && isCheckout(join(worktree, folder)));
  const own = paths.filter((path) => !isNested(path) && !path.startsWith(".git/"));
  const ignored = new Set(await ignoredAmong(worktree, own));
  return own.filter((path) => !ignored.has(path));
}

/** The unmerged versions of `file`. A rename puts the conflict under a path that its side lacks, so there content is matched. */
function stagesOf(file: string, blobs: Map<string, string>, stages: Stage[]): Stage[] {
  return stages.filter(({ path, blob }) => {
    // A file that is in a folder's way is moved to `path~commit`.
    const contested = path.replace(/~[0-9a-f]{40,}$/, "");
    const isRenamed = !blobs.has(contested) && blob === blobs.get(file);
    return contested === file || file.startsWith(`${contested}/`) || isRenamed;
  });
}

async function unmergedStages(
  scratch: ScratchStore,
  cwd: string,
  ours: string,
  theirs: string,
): Promise<Stage[]> {
  const options = ["--write-tree", "-z", "--no-messages", "--allow-unrelated-histories"];
  const merge = await scratch.git(cwd, ["merge-tree", ...options, ours, theirs]);
  if (merge.code === USAGE_ERROR) return unmergedStagesOfOldGit(scratch, cwd, ours, theirs);
  const [tree, ...entries] = records(merge.stdout);
  if (!tree || (merge.code !== 0 && merge.code !== 1)) throw gitFailure(merge);
  return entries.map(parseStage);
}

/**
 * The same for git before 2.38, which merges only in a working tree. It writes just the files that change, so an
 * empty tree does.
 */
async function unmergedStagesOfOldGit(
  scratch: ScratchStore,
  cwd: string,
  ours: string,
  theirs: string,
): Promise<Stage[]> {
  const env = await scratch.emptyCheckout();
  const bases = (await scratch.git(cwd, ["merge-base", "--all", ours, theirs])).stdout.match(/\w+/g) ?? [];
  await scratch.output(cwd, ["read-tree", ours], { env });
  const merge = await scratch.git(cwd, ["merge-recursive", ...bases, "--", ours, theirs], { env });
  if (merge.code !== 0 && merge.code !== 1) throw gitFailure(merge);
  return records(await scratch.output(cwd, ["ls-files", "--unmerged", "-z"], { env })).map(parseStage);
}

/** Parses `mode blob stage<TAB>path`. */
function parseStage(entry: string): Stage {
  return { path: entry.slice(entry.indexOf("\t") + 1), blob: entry.split(" ")[1] ?? "" };
}

/** What a side has at its own files, and at the unmerged ones. */
async function blobsOf(
  scratch: ScratchStore,
  cwd: string,
  side: MergeSide,
  stages: Stage[],
): Promise<Map<string, string>> {
  const paths = unique([...side.files, ...stages.map(({ path }) => path)]);
  const listing = await scratch.output(cwd, ["ls-tree", "-z", side.commit, "--", ...paths]);
  return new Map(
    records(listing).map((entry) => {
      const tab = entry.indexOf("\t");
      return [entry.slice(tab + 1), entry.slice(0, tab).split(" ")[2] ?? ""];
    }),
  );
}
