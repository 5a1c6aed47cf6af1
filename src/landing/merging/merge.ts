// Merging trees: git first, and then the rules for the files that everyone touches.
import { basename } from "node:path";
import { isChangelog, isLockfile } from "../../registry/shared-files.ts";
import type { Repository } from "../git/repository.ts";
import { type Edits, type Entry, editTree, readBlob, writeBlob } from "../git/trees.ts";
import { type GitMerge, gitMerge, type Sides } from "./git-merge.ts";
import { mergeJson } from "./json.ts";
import { keepBothSides } from "./lines.ts";
import { remakeLockfile } from "./lockfile.ts";

const JSON_MANIFEST = /^(?:package|composer|deno)\.json$|^deno\.jsonc$/;

export interface Merged {
  /** The result, with markers in the files that conflict. */
  tree: string;
  conflicts: string[];
  /** The lockfiles that were left as `ours` has them. */
  staleLockfiles: string[];
}

/** Puts the changes from `base` to `theirs` on `ours`. A trial is only looked at, so no package manager is run for it. */
export async function merge(repo: Repository, trees: Sides, { isTrial = false } = {}): Promise<Merged> {
  const clean = (tree: string): Merged => ({ tree, conflicts: [], staleLockfiles: [] });
  if (trees.base === trees.ours) return clean(trees.theirs);
  if (trees.base === trees.theirs || trees.ours === trees.theirs) return clean(trees.ours);

  const byGit = await gitMerge(repo, trees);
  const merged = clean(byGit.tree);
  const edits: Edits = new Map();
  const lockfiles: [string, Sides<Buffer>, Entry][] = [];
  for (const [path, { base, ours, theirs }] of byGit.unmerged) {
    const rule = ruleFor(path);
    if (!ours || !theirs || ![ours, theirs].every(isFile)) merged.conflicts.push(path);
    else if (rule) {
      const content = await rule(await contentsOf(repo, base, ours, theirs), repo);
      if (content) edits.set(path, { ...ours, id: await writeBlob(repo, content) });
      else merged.conflicts.push(path);
    } else if (isLockfile(path)) lockfiles.push([path, await contentsOf(repo, base, ours, theirs), ours]);
    else merged.conflicts.push(path);
  }
  if (!isTrial) for (const path of merged.conflicts) await nameTheSides(repo, byGit, path, edits);
  merged.tree = await editTree(repo, merged.tree, edits);

  // They come last, as they are made from the merged manifests.
  for (const [path, contents, ours] of lockfiles) {
    const content = isTrial ? undefined : await remakeLockfile(repo, merged.tree, path, contents);
    if (!content) merged.staleLockfiles.push(path);
    const entry = content ? { ...ours, id: await writeBlob(repo, content) } : ours;
    merged.tree = await editTree(repo, merged.tree, new Map([[path, entry]]));
  }
  return merged;
}

type Rule = (contents: Sides<Buffer>, repo: Repository) => Promise<Buffer | undefined> | Buffer | undefined;

function ruleFor(path: string): Rule | undefined {
  if (JSON_MANIFEST.test(basename(path))) return mergeJson;
  // Each line of a go.sum stands by itself.
  return isChangelog(basename(path)) || basename(path) === "go.sum" ? keepBothSides : undefined;
}

function isFile({ mode }: Entry): boolean {
  return mode.startsWith("100");
}

async function contentsOf(
  repo: Repository,
  base: Entry | undefined,
  ours: Entry,
  theirs: Entry,
): Promise<Sides<Buffer>> {
  return {
    base: base ? await readBlob(repo, base.id) : Buffer.alloc(0),
    ours: await readBlob(repo, ours.id),
    theirs: await readBlob(repo, theirs.id),
  };
}

/** Puts words in a file's markers, where git has put the ids of commits that exist nowhere. */
async function nameTheSides(repo: Repository, byGit: GitMerge, path: string, edits: Edits): Promise<void> {
  const { ours, theirs } = byGit.unmerged.get(path) ?? {};
  if (!ours || !theirs || ![ours, theirs].every(isFile)) return;
  const marked = (await readBlob(repo, `${byGit.tree}:${path}`))
    .toString("latin1")
    .replaceAll(byGit.labels.ours, "incoming")
    .replaceAll(byGit.labels.theirs, "yours");
  edits.set(path, { ...theirs, id: await writeBlob(repo, Buffer.from(marked, "latin1")) });
}
