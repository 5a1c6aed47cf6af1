// What has become of finished work in one worktree: it has landed, it is still out there, or it is gone.

import { unique } from "../../core/text.ts";
import { allMarks, type FilePatch, fingerprint, type UnmergedWork } from "../../intents/unmerged-work.ts";
import { currentBranch } from "../../system/git/head.ts";
import type { ScratchStore } from "../../system/git/scratch-store.ts";
import { gitStatus } from "../../system/git/status.ts";
import { isCheckout } from "../../system/paths.ts";
import { linesThatLandEitherWay, type StackedWork } from "./stacked-work.ts";
import type { StashedWork } from "./stashed-work.ts";
import { commitOfWork, differingFiles, missingFrom, patchOf, type WorkLocation } from "./work-in-git.ts";

export type WorkLoss = "reverted" | "branchless" | "vanished";

/** What a commit adds to the base branch. `work` is absent if it adds nothing. */
interface Reading {
  work: UnmergedWork | undefined;
  patches: FilePatch[];
}

export class WorkTracker {
  private readonly scratch: ScratchStore;
  private readonly home: string;
  private readonly baseTips: string[];
  private readonly stacked: StackedWork;
  private readonly stashed: StashedWork;

  constructor(
    scratch: ScratchStore,
    home: string,
    baseTips: string[],
    stacked: StackedWork,
    stashed: StashedWork,
  ) {
    this.stacked = stacked;
    this.stashed = stashed;
    this.scratch = scratch;
    this.home = home;
    this.baseTips = baseTips;
  }

  /** What these files hold now that the base branch lacks, if anything. */
  async outstanding(location: WorkLocation): Promise<UnmergedWork | undefined> {
    const commit = await commitOfWork(this.scratch, this.home, location);
    const work = commit ? await this.readWithStash(location, commit) : undefined;
    return work && this.unlanded(work);
  }

  async follow(known: UnmergedWork): Promise<UnmergedWork | "merged" | WorkLoss> {
    if (!known.fork) return (await this.outstanding(known)) ?? "merged";
    const rest = await this.unlanded(known);
    if (!rest) return "merged";
    const commit = await commitOfWork(this.scratch, this.home, rest);
    const here = commit ? await this.read(rest, commit) : undefined;
    const { work: found, patches = [] } = (here?.work ? here : await this.searchElsewhere(rest)) ?? {};
    const stash = await this.stashed.entryWith(rest, patches);
    if (stash) return { ...rest, stash };
    if (found) {
      const work = await this.unlanded({ ...found, hasLandedPart: rest.hasLandedPart });
      if (!work || (work.hasLandedPart && (await isLeftOver(work)))) return "merged";
      const isWhereItWas = commit && work.branch === rest.branch;
      return isWhereItWas && (await this.stacked.hasLandedInStack(work, commit)) ? "merged" : work;
    }
    if (rest.hasLandedPart) return "merged";
    // It was touched up and landed before anyone looked.
    for (const tip of this.baseTips) {
      const since = (await this.mergeBase(rest.fork, [tip])) || rest.fork;
      if (isMostlyIn(rest, await patchOf(this.scratch, this.home, [since, tip], rest.files))) return "merged";
    }
    if (rest.branch && !commit) return "branchless";
    return commit && isCheckout(rest.worktree) ? "reverted" : "vanished";
  }

  private unlanded(work: UnmergedWork): Promise<UnmergedWork | undefined> {
    return missingFrom(this.scratch, this.home, work, this.baseTips);
  }

  private async read({ worktree, branch, files }: WorkLocation, commit: string): Promise<Reading> {
    const { scratch, home } = this;
    const inBase = await this.mergeBase(commit, this.baseTips);
    if (!inBase) return { work: undefined, patches: [] };
    const fork = await this.stacked.startOf(branch, inBase, commit);
    const [differing, patches] = await Promise.all([
      differingFiles(scratch, home, [fork, commit], files),
      patchOf(scratch, home, [fork, commit], files),
    ]);
    if (differing.length === 0) return { work: undefined, patches: [] };
    const marks = fingerprint(
      fork === inBase
        ? patches
        : linesThatLandEitherWay(patches, await patchOf(scratch, home, [inBase, commit], files)),
    );
    return { work: { worktree, branch, fork, files: differing, marks, hasLandedPart: false }, patches };
  }

  /** The work at `commit`, with those of its files that were stashed before anyone had read them. */
  private async readWithStash(location: WorkLocation, commit: string): Promise<UnmergedWork | undefined> {
    const taken = await this.stashed.entryThatTook(location, commit);
    const away = taken && (await this.read({ ...location, files: taken.files }, taken.commit)).work;
    if (!taken || !away) return (await this.read(location, commit)).work;
    const others = location.files.filter((file) => !taken.files.includes(file));
    const here =
      others.length > 0 ? (await this.read({ ...location, files: others }, commit)).work : undefined;
    return {
      ...away,
      files: [...away.files, ...(here?.files ?? [])],
      marks: [...away.marks, ...(here?.marks ?? [])],
      stash: taken.entry,
    };
  }

  private async mergeBase(commit: string, others: string[]): Promise<string> {
    return (await this.scratch.git(this.home, ["merge-base", commit, ...others])).stdout.trim();
  }

  /** Looks for the work on other branches, as it is often given one afterwards, and branches get renamed. */
  private async searchElsewhere(known: UnmergedWork): Promise<Reading | undefined> {
    const walk = [
      "log",
      "--branches",
      "--source",
      "--format=%S",
      "--no-show-signature",
      "--not",
      ...this.baseTips,
    ];
    const sources = await this.scratch.output(this.home, [...walk, "--", ...known.files]);
    const branches = [
      ...(isCheckout(known.worktree) ? [await currentBranch(known.worktree)] : []),
      ...unique(sources.split("\n").filter(Boolean)),
    ];
    for (const branch of branches.filter((each) => each !== known.branch)) {
      const commit = await commitOfWork(this.scratch, this.home, { ...known, branch });
      const reading = commit ? await this.read({ ...known, branch }, commit) : undefined;
      if (reading?.work && isMostlyIn(known, reading.patches)) return reading;
    }
    return undefined;
  }
}

/**
 * Whether all that is left is untracked. If the rest was committed and merged, that was never meant to land.
 */
async function isLeftOver({ worktree, files }: UnmergedWork): Promise<boolean> {
  return isCheckout(worktree) && (await gitStatus(worktree, files)).untracked.length === files.length;
}

function isMostlyIn(work: UnmergedWork, patches: FilePatch[]): boolean {
  const [marks, made] = [work.marks.flat(), allMarks(patches)];
  return marks.filter((mark) => made.has(mark)).length >= marks.length / 2;
}
