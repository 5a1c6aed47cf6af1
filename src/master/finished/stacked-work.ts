// Finished work in a stack, where a branch holds its parents' changes as well as its own, and may land them with it.
import { hasWords } from "../../intents/line-diff.ts";
import { type FilePatch, fingerprint, type UnmergedWork } from "../../intents/unmerged-work.ts";
import type { ScratchStore } from "../../system/git/scratch-store.ts";
import { isAncestor, type StackedBranch } from "../../system/git/stacked-branches.ts";
import { topOf } from "../../system/git/stacks.ts";
import { differingFiles, missingFrom, patchOf } from "./work-in-git.ts";

/** The stacked branches, which are read when first asked for. */
export type Stacks = () => Promise<Map<string, StackedBranch>>;

export class StackedWork {
  private readonly scratch: ScratchStore;
  private readonly home: string;
  private readonly baseTips: string[];
  private readonly stacks: Stacks;

  constructor(scratch: ScratchStore, home: string, baseTips: string[], stacks: Stacks) {
    this.scratch = scratch;
    this.home = home;
    this.baseTips = baseTips;
    this.stacks = stacks;
  }

  /** The commit from which a branch's own changes count: its foundation, while that still lies between these two. */
  async startOf(branch: string | null, fork: string, commit: string): Promise<string> {
    const start = (await this.stacks()).get(branch ?? "")?.start;
    if (!start || start === fork || !(await isAncestor(this.home, fork, start))) return fork;
    const under = await this.scratch.git(this.home, ["merge-base", "--is-ancestor", start, commit]);
    return under.code === 0 ? start : fork;
  }

  /** Whether the work at `commit` was squashed together with other work that changed its lines, above it or below. */
  async hasLandedInStack(work: UnmergedWork, commit: string): Promise<boolean> {
    const stacks = await this.stacks();
    const under = stacks.get(work.branch ?? "")?.parents[0]?.base;
    if (under && (await this.isAsInBase(work, commit, under))) return true;
    for (const [child, { parents }] of stacks) {
      const taken = parents.findLast(({ branch }) => branch === work.branch);
      if (!taken || !(await this.areSame([topOf(taken), commit], work))) continue;
      if (await this.hasLandedAsIn(`refs/heads/${child}`, work)) return true;
    }
    return false;
  }

  /** Whether the base has come, since the commit `under` the stack, to have these files as `commit` has them. */
  private async isAsInBase(work: UnmergedWork, commit: string, under: string): Promise<boolean> {
    for (const tip of this.baseTips) {
      if (!(await this.areSame([tip, commit], work))) continue;
      const changes = ["rev-list", "--max-count=1", tip, `^${work.fork}`, "--", ...work.files];
      if (work.hasLandedPart || (await this.scratch.output(this.home, changes))) return true;
      // All that it did was to take a parent's change back, so only the rest of the stack can show.
      const files = await differingFiles(this.scratch, this.home, [under, commit], []);
      if (files.length > 0 && (await this.areSame([tip, commit], { files }))) return true;
    }
    return false;
  }

  /** Whether the base has all that a child makes of the work's files. */
  private async hasLandedAsIn(child: string, work: UnmergedWork): Promise<boolean> {
    const { scratch, home } = this;
    const files = await differingFiles(scratch, home, [work.fork, child], work.files);
    if (files.length === 0) return work.hasLandedPart;
    const marks = fingerprint(await patchOf(scratch, home, [work.fork, child], files));
    return !(await missingFrom(scratch, home, { ...work, files, marks }, this.baseTips));
  }

  private async areSame(commits: [string, string], { files }: { files: string[] }): Promise<boolean> {
    return (await differingFiles(this.scratch, this.home, commits, files)).length === 0;
  }
}

/**
 * A stacked branch's `own` patches, with only the lines that it also changes `withParents`. The base gets those whether
 * the parents land first or in one squash with it.
 */
export function linesThatLandEitherWay(own: FilePatch[], withParents: FilePatch[]): FilePatch[] {
  return own.map(({ heading, lines }) => {
    const together = new Set(withParents.flatMap((patch) => (patch.heading === heading ? patch.lines : [])));
    const common = lines.filter((line) => together.has(line));
    return { heading, lines: common.some(hasWords) ? common : lines };
  });
}
