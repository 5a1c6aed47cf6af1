// Making one diff of a branch's rounds. It has several if it has taken in work that was stacked on its own.
import { writeFileSync } from "node:fs";
import type { Repository } from "../git/repository.ts";
import { type Edits, type Entry, editTree, pathsBetween, readBlob, withPathsOf } from "../git/trees.ts";
import { gitMerge, type Sides } from "../merging/git-merge.ts";

/** Some changes, as the trees before and after them. */
export interface Span {
  from: string;
  to: string;
}

/** All these rounds' changes, oldest first, without the work that came between them. */
export async function joinRounds(repo: Repository, rounds: Span[]): Promise<Span> {
  let [later = { from: "", to: "" }, ...earlier] = rounds.toReversed();
  for (const { from, to } of earlier) {
    const paths = await pathsBetween(repo, from, to);
    const replayed = await replayOver(repo, { base: later.from, ours: to, theirs: later.to });
    later = {
      from: await withPathsOf(repo, later.from, from, paths),
      to: await withPathsOf(repo, later.to, replayed, paths),
    };
  }
  return later;
}

/** The merge in which `theirs` wins each conflict. */
async function replayOver(repo: Repository, trees: Sides): Promise<string> {
  const { tree, unmerged } = await gitMerge(repo, trees);
  const edits: Edits = new Map();
  for (const [path, { base, ours, theirs }] of unmerged)
    edits.set(
      path,
      base && ours && theirs ? await mergeFile(repo, { base, ours, theirs }) : (theirs ?? null),
    );
  return editTree(repo, tree, edits);
}

async function mergeFile(repo: Repository, { base, ours, theirs }: Sides<Entry>): Promise<Entry> {
  if (![base, ours, theirs].every(({ mode }) => mode.startsWith("100"))) return theirs;
  const files: string[] = [];
  for (const { id } of [ours, base, theirs]) {
    const file = repo.newPath();
    writeFileSync(file, await readBlob(repo, id));
    files.push(file);
  }
  const isText = (await repo.run(["merge-file", "--theirs", ...files])).code === 0;
  const write = ["hash-object", "-w", "--no-filters", ...files.slice(0, 1)];
  return isText ? { ...theirs, id: await repo.output(write) } : theirs;
}
