// Works out each piece of work's merge state, again only when a commit or a file that it rests on has changed.
import { join } from "node:path";
import { unique } from "../../core/text.ts";
import { type Intent, isStashed, isUnmerged } from "../../intents/intent.ts";
import { type MergeState, NO_MERGE_STATE } from "../../intents/merge-state.ts";
import { isInThisClone, placesOf, type WorkPlace } from "../../intents/work-places.ts";
import { fileStamp } from "../../system/files.ts";
import { baseTips, listBranches, type Ref, tipsOf } from "../../system/git/base-branch.ts";
import { filesWithMarkers } from "../../system/git/conflict-markers.ts";
import { gitOutput } from "../../system/git/git.ts";
import { currentBranch, headCommit } from "../../system/git/head.ts";
import { unmergedPaths } from "../../system/git/merge-trial.ts";
import { withScratchStore } from "../../system/git/scratch-store.ts";
import { isAncestor, readStackedBranches, type StackedBranch } from "../../system/git/stacked-branches.ts";
import { topOf } from "../../system/git/stacks.ts";
import { dirtyFiles, gitStatus } from "../../system/git/status.ts";
import type { Logger } from "../../system/logger.ts";
import { isCheckout } from "../../system/paths.ts";
import { homeOf } from "../../system/workspace.ts";

const AT_ONCE = 4;
const MOST_CONFLICTS = 100;

/** All that a merge state depends on. */
interface Facts extends WorkPlace {
  tip: string;
  bases: string[];
  stack: StackedBranch | undefined;
  /** The stamp of each file. Null if its worktree is gone or on another branch, so that only the branch is left. */
  stamps: string[] | null;
}

export class MergeStates {
  private readonly gitFolder: string;
  private readonly home: string;
  private readonly log: Logger;
  private known = new Map<string, Promise<MergeState>>();

  constructor(gitFolder: string, log: Logger) {
    this.gitFolder = gitFolder;
    this.home = homeOf(gitFolder);
    this.log = log;
  }

  /** By intent, for those of them that have work in this clone. */
  async of(intents: readonly Intent[]): Promise<Record<string, MergeState>> {
    const queue = intents.flatMap((intent) => {
      const places = placesOf(intent).filter(isInThisClone);
      const place = places.find(({ worktree }) => worktree === intent.worktree) ?? places[0];
      return place ? [{ intent, place }] : [];
    });
    if (queue.length === 0) return {};
    const [branches, stacks] = await Promise.all([listBranches(this.home), readStackedBranches(this.home)]);
    const states: Record<string, MergeState> = {};
    const used = new Set<string>();
    const work = async (): Promise<void> => {
      for (let next = queue.pop(); next; next = queue.pop()) {
        if (isUnmerged(next.intent) && isStashed(next.intent)) {
          states[next.intent.id] = { ...NO_MERGE_STATE, committed: false };
          continue;
        }
        const facts = await this.factsOf(next.intent, next.place, branches, stacks);
        if (!facts) continue;
        const key = JSON.stringify(facts);
        used.add(key);
        states[next.intent.id] = await this.stateFor(key, facts);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    this.known = new Map([...this.known].filter(([key]) => used.has(key)));
    return states;
  }

  private async factsOf(
    { baseBranch }: Intent,
    { worktree, branch, files }: WorkPlace,
    branches: Map<string, Ref>,
    stacks: Map<string, StackedBranch>,
  ): Promise<Facts | undefined> {
    const isThere = isCheckout(worktree) && (await currentBranch(worktree)) === branch;
    const tip = branch ? tipsOf(branches, branch)[0] : isThere && (await headCommit(worktree));
    if (!tip) return undefined;
    const bases = await baseTips(this.home, branches, baseBranch);
    const stamps = isThere ? files.map((path) => fileStamp(join(worktree, path))) : null;
    return { worktree, branch, files, tip, bases, stack: stacks.get(branch ?? ""), stamps };
  }

  private stateFor(key: string, facts: Facts): Promise<MergeState> {
    const state =
      this.known.get(key) ??
      this.read(facts).catch((error) => {
        this.log.warn({ err: error }, "could not read a merge state from git");
        this.known.delete(key);
        return NO_MERGE_STATE;
      });
    this.known.set(key, state);
    return state;
  }

  private async read(facts: Facts): Promise<MergeState> {
    const { worktree, files, tip, bases, stamps } = facts;
    const committed = !stamps || dirtyFiles(await gitStatus(worktree, files)).length === 0;
    if (bases.length === 0) return { ...NO_MERGE_STATE, committed };
    const behind = Number(await gitOutput(this.home, ["rev-list", "--count", ...bases, `^${tip}`, "--"]));
    const conflicts = behind === 0 ? [] : await this.conflictsOf(facts, committed);
    const marked = await this.markedFilesOf(facts);
    return {
      committed,
      stacked_on: await this.parentsOf(facts),
      behind,
      would_merge: conflicts.length === 0 && marked.length === 0,
      merge_conflicts: conflicts.slice(0, MOST_CONFLICTS),
      conflict_markers: marked.slice(0, MOST_CONFLICTS),
    };
  }

  /** A file that has markers in the base branch too, such as a test's fixture, is meant to. */
  private async markedFilesOf({ worktree, files, tip, bases, stamps }: Facts): Promise<string[]> {
    const marked = await (stamps
      ? filesWithMarkers(worktree, files)
      : filesWithMarkers(this.home, files, tip));
    const meant = (await Promise.all(bases.map((base) => filesWithMarkers(this.home, marked, base)))).flat();
    return marked.filter((file) => !meant.includes(file));
  }

  private conflictsOf({ worktree, files, tip, bases }: Facts, isCommitted: boolean): Promise<string[]> {
    return withScratchStore(this.gitFolder, async (scratch) => {
      const commit = isCommitted ? tip : await scratch.commit({ worktree, files });
      const trials = bases.map((base) => unmergedPaths(scratch, this.home, base, commit));
      return unique((await Promise.all(trials)).flat());
    });
  }

  /** The parents that are still under the branch, and not in the base: the user may have rebased or merged since. */
  private async parentsOf({ stack, tip, bases }: Facts): Promise<string[]> {
    if (!stack || !(await isAncestor(this.home, stack.start, tip))) return [];
    const unlanded = await gitOutput(this.home, [
      "rev-list",
      ...stack.parents.map(topOf),
      "--not",
      ...bases,
      "--",
    ]);
    const parents = stack.parents.filter((parent) => unlanded.includes(topOf(parent)));
    return unique(parents.map(({ branch, worktree }) => branch ?? worktree ?? "a detached HEAD"));
  }
}
