// The commit that holds a parent's uncommitted work. Nothing of the parent's is written: not even its index.
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { gitOutput, records } from "../../system/git/git.ts";
import { operationIn } from "../../system/git/operations.ts";
import { type Layer, topOf } from "../../system/git/stacks.ts";
import { listStash } from "../../system/git/stash.ts";
import { dirtyFiles, gitStatus } from "../../system/git/status.ts";
import { isSubmodule } from "../../system/git/submodules.ts";
import { ancestorsOf, isCheckout } from "../../system/paths.ts";
import { withoutSecretFiles } from "../../system/sandbox/secret-files.ts";
import type { Clone } from "../git/clone.ts";
import { indexOf, pathsBetween, stageFiles, withPathsOf, writeTree } from "../git/trees.ts";
import { merge } from "../merging/merge.ts";
import { Blocked, Overtaken } from "../stops.ts";
import type { Parent } from "../sync/request.ts";
import { nameOf } from "./foundation.ts";

/**
 * A commit on `tip` with `files` as the parent's worktree has them now, and whatever else of an `earlier` snapshot
 * is still uncommitted. Null if that is nothing.
 */
export async function takeSnapshot(
  clone: Clone,
  parent: Parent,
  tip: string,
  files: string[],
  earlier: Layer | undefined,
): Promise<string | null> {
  const { repo, history } = clone;
  if (files.length === 0 && (!earlier?.snapshot || earlier.tip === tip)) return earlier?.snapshot ?? null;
  const dirty = await uncommittedFiles(parent, tip, files);
  let tree = earlier?.snapshot ? await keptOf(clone, earlier, tip, dirty ?? []) : history.treeOf(tip);
  if (parent.worktree && dirty) {
    const changed = await withoutUntrackedSecrets(
      parent.worktree,
      files.filter((file) => dirty.includes(file)),
    );
    const unchanged = files.filter((file) => !changed.includes(file));
    tree = await withPathsOf(repo, tree, history.treeOf(tip), unchanged);
    if (changed.length > 0) {
      const index = await indexOf(repo, tree);
      await stageFiles(repo, index, changed, parent.worktree);
      tree = await writeTree(repo, index);
    }
  }
  return commitSnapshot(clone, parent, tip, tree, earlier);
}

/** The snapshot that has this tree: the `earlier` one if that does, and null if `tip` does. */
export async function commitSnapshot(
  { history }: Clone,
  parent: Parent,
  tip: string,
  tree: string,
  earlier: Layer | undefined,
): Promise<string | null> {
  if (tree === history.treeOf(tip)) return null;
  if (earlier?.tip === tip && tree === history.treeOf(topOf(earlier))) return earlier.snapshot;
  return history.commit({ tree, parents: [tip], message: `Uncommitted work from ${nameOf(parent)}\n` });
}

/** These files, less the secret ones that git does not track. Only their owner may put those in a commit. */
export async function withoutUntrackedSecrets(worktree: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return files;
  const harmless = new Set(await withoutSecretFiles(worktree, files));
  const secret = files.filter((file) => !harmless.has(file) && existsSync(join(worktree, file)));
  if (secret.length === 0) return files;
  const tracked = records(
    await gitOutput(worktree, ["--literal-pathspecs", "ls-files", "-z", "--", ...secret]),
  );
  return files.filter((file) => !secret.includes(file) || tracked.includes(file));
}

/** What is uncommitted where the parent was worked on. Undefined if that is gone, or on another branch by now. */
async function uncommittedFiles(
  parent: Parent,
  tip: string,
  wanted: string[],
): Promise<string[] | undefined> {
  const { worktree, branch } = parent;
  if (!worktree || !isCheckout(worktree)) return undefined;
  const operation = wanted.length > 0 && operationIn(worktree);
  if (operation)
    throw new Blocked(`${operation.name} is in progress in ${worktree}. Finish it, then sync again.`);
  const status = await gitStatus(worktree);
  if (status.branch !== branch) return undefined;
  if (status.head !== tip)
    throw new Overtaken(`${nameOf(parent)} keeps moving. Sync again once it is still.`);
  await refuseWorkInSubmodules(worktree, wanted);
  const dirty = dirtyFiles(status);
  const clean = wanted.filter((file) => !dirty.includes(file));
  if (clean.length > 0) await refuseStashedWork(worktree, parent, tip, clean);
  return dirty;
}

/** Files that have only been stashed would be taken for reverted. */
async function refuseStashedWork(cwd: string, parent: Parent, tip: string, clean: string[]): Promise<void> {
  for (const { commit, branch } of await listStash(cwd)) {
    if (branch !== parent.branch) continue;
    const [on, , untracked] = (await gitOutput(cwd, ["rev-parse", `${commit}^@`])).split("\n");
    if (on !== tip) continue;
    const names = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--no-commit-id", "--root"];
    const stashed = records(await gitOutput(cwd, [...names, tip, commit]));
    const added = untracked ? records(await gitOutput(cwd, [...names, untracked])) : [];
    const file = clean.find((each) => stashed.includes(each) || added.includes(each));
    if (file)
      throw new Blocked(
        `the work on ${file} in ${nameOf(parent)} is in the stash. Pop or drop it, then sync again.`,
      );
  }
}

/** No commit of this repository can hold a submodule's uncommitted files. */
async function refuseWorkInSubmodules(worktree: string, files: string[]): Promise<void> {
  for (const file of files) {
    const folders = ancestorsOf(dirname(file)).filter((folder) => folder !== ".");
    const inner = folders.map((folder) => join(worktree, folder)).find(isCheckout);
    if (!inner || !isSubmodule(worktree, inner)) continue;
    if (dirtyFiles(await gitStatus(inner, [relative(inner, join(worktree, file))])).length > 0)
      throw new Blocked(
        `${file} is uncommitted in the submodule ${inner}. Commit it there, then sync again.`,
      );
  }
}

/** The tree of `tip` with an earlier snapshot's changes, but for the files that have been committed since. */
async function keptOf(
  { repo, history }: Clone,
  earlier: Layer,
  tip: string,
  dirty: string[],
): Promise<string> {
  const [base = "", ours = "", theirs = ""] = [earlier.tip, tip, topOf(earlier)].map((id) =>
    history.treeOf(id),
  );
  const committed = (await pathsBetween(repo, base, ours)).filter((path) => !dirty.includes(path));
  const uncommitted = await withPathsOf(repo, theirs, base, committed);
  const { tree, conflicts } = await merge(repo, { base, ours, theirs: uncommitted }, { isTrial: true });
  return withPathsOf(repo, tree, ours, conflicts);
}
