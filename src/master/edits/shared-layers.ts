// The work that two stacked branches both have. Git cannot see that they share a snapshot commit, or commits that
// have been rewritten since, so a trial merge is told to start from them, as a sync would.
import { join } from "node:path";
import { unique } from "../../core/text.ts";
import { readContent } from "../../system/files.ts";
import { commonFolderOf, gitFolderOf } from "../../system/git/head.ts";
import type { ScratchStore } from "../../system/git/scratch-store.ts";
import { type Layer, readStackIds, readStacks, type StoredStack, topOf } from "../../system/git/stacks.ts";
import { hasMade } from "../finished/work-in-git.ts";

/** One side of a trial merge: a commit, and where it was taken. */
export interface Side {
  commit: string;
  worktree: string;
  branch: string | null;
}

interface StackedSide extends Side {
  /** What another branch's stack would call this one's work. */
  id: string;
  /** The layers that it still has, and when it took them in or brought them up to date. */
  layers: Layer[];
  syncedAt: number;
}

export class SharedLayers {
  private readonly scratch: ScratchStore;
  private readonly cwd: string;
  private stacks: Promise<[Map<string, string>, Map<string, StoredStack>]> | undefined;

  constructor(scratch: ScratchStore, cwd: string) {
    this.scratch = scratch;
    this.cwd = cwd;
  }

  /** The commits that both sides are to descend from. A clone with no stack starts no process for it. */
  async between(one: Side, other: Side): Promise<string[]> {
    if (!hasStacks(this.cwd)) return [];
    const [ours, theirs] = [await this.stacked(one), await this.stacked(other)];
    const shared: string[] = [];
    for (const [side, opposite] of [
      [ours, theirs],
      [theirs, ours],
    ] as const) {
      for (const layer of side.layers)
        if (await this.isSharedWith(opposite, layer, side.syncedAt)) shared.push(topOf(layer));
    }
    return unique(shared);
  }

  private async stacked(side: Side): Promise<StackedSide> {
    this.stacks ??= Promise.all([readStackIds(this.cwd), readStacks(this.cwd)]);
    const [ids, stacks] = await this.stacks;
    const { branch, worktree, commit } = side;
    const id = branch === null ? `worktree ${worktree}` : (ids.get(branch) ?? `branch ${branch}`);
    const stored = stacks.get(id);
    const layers: Layer[] = [];
    // The user may have reset the branch since its last sync.
    for (const layer of stored?.stack.layers ?? []) if (await this.has(commit, layer)) layers.push(layer);
    return { ...side, id, layers, syncedAt: stored?.writtenAt ?? 0 };
  }

  /** Whether the layer is this side's own work, or the side has it: as it is, as it was later, or since it landed. */
  private async isSharedWith(side: StackedSide, layer: Layer, syncedAt: number): Promise<boolean> {
    if (layer.id === side.id) return true;
    const version = side.layers.find(({ id, round }) => id === layer.id && round === layer.round);
    if (!version) return this.has(side.commit, layer);
    if (version.tip === layer.tip) return version.takenAt >= layer.takenAt;
    if (await this.descends(version.tip, layer.tip)) return true;
    return side.syncedAt > syncedAt && !(await this.descends(layer.tip, version.tip));
  }

  private async has(commit: string, layer: Layer): Promise<boolean> {
    const top = topOf(layer);
    return (
      (await this.descends(commit, top)) || hasMade(this.scratch, this.cwd, commit, [layer.foundation, top])
    );
  }

  private async descends(commit: string, ancestor: string): Promise<boolean> {
    return (await this.scratch.git(this.cwd, ["merge-base", "--is-ancestor", ancestor, commit])).code === 0;
  }
}

function hasStacks(worktree: string): boolean {
  const config = readContent(join(commonFolderOf(gitFolderOf(worktree)), "config"), Infinity);
  return config === "unknown" || /tetherstack/i.test(String(config));
}
