// The commits of a branch whose changes the base branch has under other ids, after a squash or a rebase.
import { unique } from "../../core/text.ts";
import { allMarks, fingerprint, parsePatch } from "../../intents/unmerged-work.ts";
import { records } from "../../system/git/git.ts";
import type { ScratchStore } from "../../system/git/scratch-store.ts";
import { PATCH, patchOf } from "../finished/work-in-git.ts";
import type { MissingTip } from "./missing-tips.ts";

/** The limits of the search. Past them a squash counts as new, which costs only a sync that was not needed. */
const MOST_COMMITS = 200;
const MOST_BASE_COMMITS = 1000;
const MOST_FILES = 1000;
const MOST_TRIALS = 20;

/** The latest such commits, each standing for its ancestors too. `changed` are the files that the base has changed. */
export async function findLandedCommits(
  scratch: ScratchStore,
  worktree: string,
  missing: MissingTip,
  changed: ReadonlySet<string>,
): Promise<string[]> {
  if (missing.head === missing.fork) return [];
  const history = await ownHistory(scratch, worktree, missing);
  const starts = startsOf(history, missing.fork);
  const files = await filesSince(scratch, worktree, starts);
  const candidates = new Map(
    [...files].filter(([, paths]) => paths.length <= MOST_FILES && paths.every((path) => changed.has(path))),
  );
  if (candidates.size === 0) return [];
  const touched = unique([...candidates.values()].flat());
  const made = await marksMadeIn(scratch, worktree, missing, touched);

  const landed: string[] = [];
  const covered = new Set<string>();
  let trials = 0;
  for (const [commit, parents] of history) {
    const paths = candidates.get(commit);
    if (paths && !covered.has(commit) && trials++ < MOST_TRIALS) {
      const patches = await patchOf(scratch, worktree, [starts.get(commit) ?? missing.fork, commit], paths);
      if (
        fingerprint(patches)
          .flat()
          .every((mark) => made.has(mark))
      ) {
        landed.push(commit);
        covered.add(commit);
      }
    }
    if (covered.has(commit)) for (const parent of parents) covered.add(parent);
  }
  return landed;
}

/** The marks of what the base's commits did to these files, in one walk of its history. */
async function marksMadeIn(
  scratch: ScratchStore,
  worktree: string,
  { fork, tip }: MissingTip,
  files: string[],
): Promise<Set<string>> {
  const walk = [
    "rev-list",
    "--full-history",
    "--no-merges",
    `--max-count=${MOST_BASE_COMMITS}`,
    tip,
    `^${fork}`,
  ];
  const input = await scratch.output(worktree, [...walk, "--", ...files]);
  const show = [...PATCH, "--stdin", "--unified=0", "--", ...files];
  return allMarks(parsePatch(await scratch.output(worktree, show, { input })));
}

/** By commit that the base lacks, newest first: its parents. */
async function ownHistory(
  scratch: ScratchStore,
  worktree: string,
  { head, tip }: MissingTip,
): Promise<Map<string, string[]>> {
  const walk = ["rev-list", "--topo-order", "--parents", head, `^${tip}`, "--"];
  const lines = (await scratch.output(worktree, walk)).trim().split("\n").slice(-MOST_COMMITS);
  return new Map(lines.map((line) => line.split(" ")).map(([commit = "", ...parents]) => [commit, parents]));
}

/** By commit: the base commit that its changes count from. A parent's work may sit on an older one than `fork`. */
function startsOf(history: Map<string, string[]>, fork: string): Map<string, string> {
  const starts = new Map<string, string>();
  for (const [commit, parents] of [...history].reverse()) {
    const [only, ...others] = unique(parents.map((parent) => starts.get(parent) ?? parent));
    starts.set(commit, only && others.length === 0 ? only : fork);
  }
  return starts;
}

/** By commit: the files that differ from its start. */
async function filesSince(
  scratch: ScratchStore,
  worktree: string,
  starts: Map<string, string>,
): Promise<Map<string, string[]>> {
  const input = [...starts].map(([commit, start]) => `${commit} ${start}\n`).join("");
  const names = ["diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames"];
  const files = new Map<string, string[]>();
  let paths: string[] = [];
  for (const record of records(await scratch.output(worktree, names, { input }))) {
    if (starts.has(record)) {
      paths = [];
      files.set(record, paths);
    } else paths.push(record);
  }
  return files;
}
