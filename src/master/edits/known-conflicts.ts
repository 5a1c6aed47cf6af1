// Asks git whether the known conflicts in this clone are still there. Anyone may have resolved one, by any means.
import { join } from "node:path";
import { unique } from "../../core/text.ts";
import { type Intent, isUnmerged } from "../../intents/intent.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import { fileStamp } from "../../system/files.ts";
import { listBranches } from "../../system/git/base-branch.ts";
import { currentBranch } from "../../system/git/head.ts";
import { conflictingFiles, descendingFrom, type MergeSide } from "../../system/git/merge-trial.ts";
import { withScratchStore } from "../../system/git/scratch-store.ts";
import type { Logger } from "../../system/logger.ts";
import { Serial } from "../../system/serial.ts";
import { homeOf } from "../../system/workspace.ts";
import type { FinishedWork } from "../finished/finished-work.ts";
import { commitOfWork, type WorkLocation } from "../finished/work-in-git.ts";
import { SharedLayers } from "./shared-layers.ts";

interface ReviewParts {
  ledger: Ledger;
  finishedWork: FinishedWork;
  gitFolder: string | undefined;
  isSyncing(worktree: string): boolean;
  log: Logger;
}

type Side = WorkLocation & { intent: Intent };

export class KnownConflicts {
  private readonly parts: ReviewParts;
  private readonly reviews = new Serial();
  /** By pair of intents: the state of their files and of the branches when they were last merged. */
  private stamps = new Map<string, string>();

  constructor(parts: ReviewParts) {
    this.parts = parts;
  }

  /** Resolves once they stand as git has them. It costs nothing while there are none, and never rejects. */
  async review(): Promise<void> {
    const { ledger, gitFolder, log } = this.parts;
    if (!gitFolder || !ledger.counted.some(({ knownConflicts }) => knownConflicts.length > 0)) return;
    await this.reviews
      .run(() => this.reviewPairs(gitFolder))
      .catch((error) => log.warn({ err: error }, "known conflicts could not be reviewed"));
  }

  private async reviewPairs(gitFolder: string): Promise<void> {
    const { ledger } = this.parts;
    const branches = [...(await listBranches(homeOf(gitFolder)))];
    const stamps = new Map<string, string>();
    for (const one of ledger.counted) {
      for (const id of unique(one.knownConflicts.map(({ intent }) => intent))) {
        const other = id > one.id ? ledger.find(id) : undefined;
        if (!other) continue;
        const paths = one.knownConflicts.filter(({ intent }) => intent === id).map(({ path }) => path);
        const sides = await Promise.all([sideOf(one, paths), sideOf(other, paths)]);
        if (sides.some((side) => this.isInFlux(side))) continue;
        const stampNow = (): string => JSON.stringify([branches, paths, sides.map(stampOf)]);
        const [pair, stamp] = [`${one.id} ${id}`, stampNow()];
        stamps.set(pair, stamp);
        if (this.stamps.get(pair) === stamp) continue;
        const files = await this.stillConflicting(gitFolder, sides, paths);
        if (files && stampNow() === stamp)
          await ledger.play("stillConflicts", { intent: one.id, other: id, files });
      }
    }
    this.stamps = stamps;
  }

  /** A running command may have stashed the work, and a sync may be half done. */
  private isInFlux({ intent, worktree }: Side): boolean {
    return this.parts.isSyncing(worktree) || intent.pending.some(({ unseenIn }) => unseenIn.length > 0);
  }

  /** Those of `paths` that do not merge, or nothing if that cannot be told. */
  private async stillConflicting(
    gitFolder: string,
    [ours, theirs]: [Side, Side],
    paths: string[],
  ): Promise<string[] | undefined> {
    if ((await this.isBuiltOn(ours, theirs, paths)) || (await this.isBuiltOn(theirs, ours, paths))) return [];
    const home = homeOf(gitFolder);
    return withScratchStore(gitFolder, async (scratch) => {
      const ourCommit = await commitOfWork(scratch, home, ours, { withOtherDirtyFiles: true });
      const theirCommit = await commitOfWork(scratch, home, theirs, { withOtherDirtyFiles: true });
      if (!ourCommit || !theirCommit) return undefined;
      const sides = [
        { ...ours, commit: ourCommit },
        { ...theirs, commit: theirCommit },
      ] as const;
      const shared = await new SharedLayers(scratch, home).between(...sides);
      const fromShared = async ({ commit, files }: MergeSide): Promise<MergeSide> => ({
        commit: await descendingFrom(scratch, home, commit, shared),
        files,
      });
      const found = await conflictingFiles(
        scratch,
        home,
        await fromShared(sides[0]),
        await fromShared(sides[1]),
      );
      const named = paths.filter((path) => found.includes(path));
      // A rename puts a conflict under another name.
      return named.length === 0 && found.length > 0 ? paths : named;
    });
  }

  /** Whether a tree has taken in the other's finished work, with or without a sync. */
  private async isBuiltOn({ worktree }: Side, { intent }: Side, paths: string[]): Promise<boolean> {
    return (
      isUnmerged(intent) && this.parts.finishedWork.isIn(intent, worktree, (file) => paths.includes(file))
    );
  }
}

/** Where an intent has written these files, with all that it wrote there. */
async function sideOf(intent: Intent, paths: string[]): Promise<Side> {
  const { footprints, unmerged } = intent;
  const { worktree } = footprints.find(({ path }) => paths.includes(path)) ?? unmerged[0] ?? intent;
  const written = footprints.filter((file) => file.worktree === worktree).map(({ path }) => path);
  const left = unmerged.find((work) => work.worktree === worktree);
  const branch = left ? left.branch : await currentBranch(worktree);
  return { intent, worktree, branch, files: unique([...paths, ...written]) };
}

function stampOf({ intent, worktree, branch, files }: Side): unknown {
  return [isUnmerged(intent), branch, files.map((path) => fileStamp(join(worktree, path)))];
}
