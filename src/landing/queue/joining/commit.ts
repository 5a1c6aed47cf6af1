// Committing a worktree's uncommitted work as its user would, so that their hooks and signing apply.

import { join } from "node:path";
import { keepFailingLines } from "../../../core/failing-lines.ts";
import { oneLine, without } from "../../../core/text.ts";
import { filesWithNewMarkers, mayHaveMarker } from "../../../system/git/conflict-markers.ts";
import { git, gitFailure, gitOutput } from "../../../system/git/git.ts";
import { withoutSecretFiles } from "../../../system/sandbox/secret-files.ts";
import { GIT_TIMEOUT_MS, nulSeparated } from "../../git/repository.ts";
import { Blocked } from "../../stops.ts";
import { statusIfFit } from "../../switching/bad-states.ts";
import { COMMIT_HOOKS, type Standing } from "../entry.ts";

const LONGEST_OUTPUT = 4000;
/** What `git commit` exits with if a hook refuses, or there is nothing to commit. Its own faults are 128. */
const REFUSED = 1;
const FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];

export interface Uncommitted {
  modified: string[];
  untracked: string[];
  /** Untracked files such as `.env`. Only their owner may put those in a commit. */
  secret: string[];
}

export const NOTHING_UNCOMMITTED: Uncommitted = { modified: [], untracked: [], secret: [] };

/** Throws `Blocked` if the worktree is in the middle of a merge or the like. */
export async function readUncommitted(worktree: string): Promise<Uncommitted> {
  const { modified, untracked: all } = await statusIfFit(worktree);
  const untracked = all.length > 0 ? await withoutSecretFiles(worktree, all) : [];
  return { modified, untracked, secret: without(all, untracked) };
}

export function filesToCommit({ modified, untracked }: Uncommitted): string[] {
  return [...modified, ...untracked];
}

/** Returns why it did not commit, if the work is at fault. The index is then as it was. */
export async function commitAll(
  worktree: string,
  uncommitted: Uncommitted,
  message: string,
): Promise<Standing | undefined> {
  const { untracked } = uncommitted;
  const withUntracked = async (args: string[]): Promise<void> => {
    if (untracked.length > 0)
      await gitOutput(worktree, ["--literal-pathspecs", ...args, ...FROM_INPUT], {
        input: nulSeparated(untracked),
      });
  };
  let isCommitted = false;
  await withUntracked(["add", "--intent-to-add"]);
  try {
    const isSuspect = filesToCommit(uncommitted).some((file) => mayHaveMarker(join(worktree, file)));
    const marked = isSuspect ? await filesWithNewMarkers(worktree, "HEAD") : [];
    if (marked.length > 0) return { state: "conflict", files: marked, isMarked: true, others: [] };

    const commit = ["commit", "--all", "--quiet", "--cleanup=whitespace", "--file=-"];
    const result = await git(worktree, commit, { input: message, timeoutMs: GIT_TIMEOUT_MS });
    isCommitted = result.code === 0;
    if (isCommitted || /^nothing (?:added )?to commit/m.test(result.stdout)) return undefined;
    if (result.code !== REFUSED)
      throw new Blocked(
        `its work cannot be committed (${oneLine(result.stderr, 300) || gitFailure(result).message}). Get \`git commit\` to work, then land again.`,
      );
    const output =
      keepFailingLines(`${result.stdout}${result.stderr}`.trim(), LONGEST_OUTPUT) || "(no output)";
    return {
      state: "failed",
      gate: COMMIT_HOOKS,
      account: `[A HOOK REFUSED THE COMMIT]\n${output}`,
      others: [],
    };
  } finally {
    if (!isCommitted) await withUntracked(["reset", "--quiet"]);
  }
}
