// Work that has been put in the stash. It is expected back, so it counts until its entry is dropped.
import { allMarks, type FilePatch, type UnmergedWork } from "../../intents/unmerged-work.ts";
import { stashesOn } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/head.ts";
import type { ScratchStore } from "../../system/git/scratch-store.ts";
import { isCheckout } from "../../system/paths.ts";
import { differingFiles, patchOf, type WorkLocation } from "./work-in-git.ts";

export class StashedWork {
  private readonly scratch: ScratchStore;
  private readonly home: string;
  private readonly since: number;

  /** An entry that was made before `since`, when the work began, cannot hold it. */
  constructor(scratch: ScratchStore, home: string, since: number) {
    this.scratch = scratch;
    this.home = home;
    this.since = since;
  }

  /** The entry that has a part of known work which the `present` patches lack. */
  async entryWith(known: UnmergedWork, present: FilePatch[]): Promise<string | undefined> {
    const { scratch, home } = this;
    const made = allMarks(present);
    if (known.marks.flat().every((mark) => made.has(mark))) return undefined;
    for (const entry of await this.entriesFor(known)) {
      const commit = await commitOfStash(scratch, home, entry);
      const stashed = allMarks(await patchOf(scratch, home, [`${entry}^`, commit], known.files));
      // An entry outlives `git stash apply`, and what that has brought back may have been touched up since.
      const isAway = (marks: string[]): boolean =>
        marks.filter((mark) => made.has(mark)).length < marks.length / 2;
      if (known.marks.some((marks) => isAway(marks.filter((mark) => stashed.has(mark))))) return entry;
    }
    return undefined;
  }

  /** For work whose lines are not known yet: the entry that took files of it which `present` has not changed since. */
  async entryThatTook(
    location: WorkLocation,
    present: string,
  ): Promise<{ entry: string; commit: string; files: string[] } | undefined> {
    const { scratch, home } = this;
    for (const entry of await this.entriesFor(location)) {
      const commit = await commitOfStash(scratch, home, entry);
      const taken = await differingFiles(scratch, home, [`${entry}^`, commit], location.files);
      const changed = await differingFiles(scratch, home, [`${entry}^`, present], location.files);
      const files = taken.filter((file) => !changed.includes(file));
      if (files.length > 0) return { entry, commit, files };
    }
    return undefined;
  }

  /** Uncommitted work goes along to the branch that its worktree is switched to, and may be stashed there. */
  private async entriesFor({ worktree, branch }: WorkLocation): Promise<string[]> {
    const entries = await stashesOn(this.home, branch, this.since);
    const current = isCheckout(worktree) ? await currentBranch(worktree) : branch;
    return current === branch ? entries : [...entries, ...(await stashesOn(this.home, current, this.since))];
  }
}

/** A commit with all that an entry holds. Git keeps its untracked files apart, in a third parent. */
export async function commitOfStash(scratch: ScratchStore, cwd: string, entry: string): Promise<string> {
  const untracked = `${entry}^3`;
  if ((await scratch.git(cwd, ["rev-parse", "--verify", "--quiet", untracked])).code !== 0) return entry;
  const env = await scratch.emptyCheckout();
  await scratch.output(cwd, ["read-tree", entry, untracked], { env });
  const tree = (await scratch.output(cwd, ["write-tree"], { env })).trim();
  const commit = ["commit-tree", "--no-gpg-sign", "-m", "Stash", "-p", `${entry}^`, tree];
  return (await scratch.output(cwd, commit)).trim();
}
