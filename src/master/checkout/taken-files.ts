// Which uncommitted files a command's steps would put in a commit, or leave staged for one.
import { existsSync } from "node:fs";
import { messageOf } from "../../core/errors.ts";
import type { GitStep } from "../../intents/git-steps.ts";
import { type UncommittedFile, uncommittedFiles } from "../../system/git/commits.ts";
import type { Source } from "./file-owners.ts";

/**
 * Follows the index through the steps, so `git add -A && git reset a.js && git commit` does not take a.js. The
 * files are listed by where the version that is taken is now.
 */
export async function findTakenFiles(
  steps: GitStep[],
  files: UncommittedFile[],
): Promise<Record<Source, string[]>> {
  const taken = { tree: new Set<string>(), index: new Set<string>() };
  const staged = new Map<string, Source>();
  for (const { path, state } of files) if (state === "staged") staged.set(path, "index");

  for (const step of steps) {
    if (step.kind === "rewrite") continue;
    const withNewFiles = step.kind === "stage" && step.withNewFiles;
    const matches = (await match(step.folder, step.pathspecs))
      .filter(({ path, state }) => withNewFiles || state !== "untracked" || staged.has(path))
      .map(({ path }) => path);
    for (const path of matches) {
      if (step.kind === "unstage") staged.delete(path);
      else staged.set(path, "tree");
    }
    if (step.kind !== "commit") continue;
    for (const path of step.withStaged ? [...staged.keys()] : matches) {
      taken[staged.get(path) ?? "tree"].add(path);
      staged.delete(path);
    }
  }
  for (const [path, source] of staged) if (source === "tree") taken.tree.add(path);
  return { tree: [...taken.tree], index: [...taken.index] };
}

/** A pathspec that git rejects fails the command too, and a folder that is yet to be made has no files. */
async function match(folder: string, pathspecs: string[]): Promise<UncommittedFile[]> {
  if (pathspecs.length === 0) return [];
  return uncommittedFiles(folder, pathspecs).catch((error) => {
    if (!existsSync(folder) || messageOf(error).startsWith("fatal:")) return [];
    throw error;
  });
}
