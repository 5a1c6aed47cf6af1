import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unique } from "../../core/text.ts";
import type { Claim } from "../../intents/claim.ts";
import { type Intent, isStashed } from "../../intents/intent.ts";
import { presumedWork } from "../../intents/intent-states.ts";
import type { WorkOutcome } from "../../intents/moves/schemas.ts";
import { EXPIRED, hasExpired, type UnmergedWork } from "../../intents/unmerged-work.ts";
import type { Registry } from "../../registry/registry.ts";
import { fileStamp } from "../../system/files.ts";
import { baseTips, knownBaseTips, listBranches, type Ref, tipsOf } from "../../system/git/base-branch.ts";
import { currentBranch } from "../../system/git/head.ts";
import { withScratchStore } from "../../system/git/scratch-store.ts";
import { readStackedBranches } from "../../system/git/stacked-branches.ts";
import { listStash } from "../../system/git/stash.ts";
import type { Logger } from "../../system/logger.ts";
import { isCheckout } from "../../system/paths.ts";
import { homeOf } from "../../system/workspace.ts";
import { relevantDiff } from "./relevant-diff.ts";
import { StackedWork, type Stacks } from "./stacked-work.ts";
import { StashedWork } from "./stashed-work.ts";
import { WorkTracker } from "./tracking.ts";
import { missingFrom } from "./work-in-git.ts";

const WHY = {
  merged: "its changes are in the base branch",
  reverted: "its changes were reverted",
  branchless: "its branch is gone",
  vanished: "neither its worktree nor a branch has its changes",
};

/** Answers the questions about finished work that only git can. Outside git there is none. */
export class FinishedWork {
  private readonly gitFolder: string | undefined;
  /** The folder that git is run in. */
  private readonly home: string;
  private readonly log: Logger;
  /** By intent: the state of its branches and files when it was last followed. */
  private stamps = new Map<string, string>();

  constructor(gitFolder: string | undefined, log: Logger) {
    this.gitFolder = gitFolder;
    this.home = gitFolder ? homeOf(gitFolder) : "";
    this.log = log;
  }

  /** What an intent that ends now leaves outside the base branch. A call that never reported may have written. */
  async leftBy(intent: Intent): Promise<UnmergedWork[]> {
    const written = [...intent.footprints, ...intent.pending.flatMap(({ edits }) => edits)];
    if (written.length === 0) return [];
    const left = await this.tracking(intent, undefined, this.stacksOnDemand(), async (tracker) => {
      const found: (UnmergedWork | undefined)[] = [];
      for (const worktree of unique(written.map((file) => file.worktree))) {
        const files = unique(written.filter((file) => file.worktree === worktree).map(({ path }) => path));
        const ownBranch = worktree === intent.worktree ? intent.branch : null;
        const branch = isCheckout(worktree) ? await currentBranch(worktree) : ownBranch;
        const work = await tracker.outstanding({ worktree, branch, files });
        // Its last act may have been to leave the branch that it worked on.
        const earlier =
          worktree === intent.worktree && intent.formerBranch !== branch ? intent.formerBranch : null;
        found.push(
          work ?? (earlier ? await tracker.outstanding({ worktree, branch: earlier, files }) : undefined),
        );
      }
      return found.filter((work) => work !== undefined);
    });
    if (left === undefined && this.gitFolder) return presumedWork(intent);
    return left ?? [];
  }

  /**
   * The intents among these whose work has moved, landed or gone since the last review. `settle` brings back any that
   * has only been erased for a moment. Work whose tree is being synced is left for the next review.
   */
  async review(
    intents: Intent[],
    now: number,
    settle: (intent: Intent) => Promise<void>,
    isBeingSynced: (intent: Intent) => boolean,
  ): Promise<Map<Intent, WorkOutcome>> {
    const outcomes = new Map<Intent, WorkOutcome>();
    const branches = intents.length > 0 ? await listBranches(this.home).catch(() => undefined) : undefined;
    const stacks = this.stacksOnDemand();
    const stash = intents.some(isStashed) ? await listStash(this.home).catch(() => []) : [];
    const stamps = new Map<string, string>();
    for (const intent of intents) {
      const stamp = branches ? stampOf(intent, branches) : "";
      const hasLeftStash = intent.unmerged.some(
        (work) => work.stash && !stash.some(({ commit }) => commit === work.stash),
      );
      const isUnchanged = stamp === this.stamps.get(intent.id) && !hasLeftStash;
      const outcome = isUnchanged ? undefined : await this.outcomeOf(intent, branches, stacks);
      if (outcome && outcome.state !== "merged") await settle(intent);
      if (isBeingSynced(intent)) continue;
      if (outcome && outcome.state !== "merged" && branches && stamp !== stampOf(intent, branches)) continue;
      if (isUnchanged || outcome) stamps.set(intent.id, stamp);
      if (outcome && outcome.state !== "unmerged") outcomes.set(intent, outcome);
      else if (hasExpired(intent.ended?.at, now)) {
        outcomes.set(intent, EXPIRED);
      } else if (outcome && !isDeepStrictEqual(outcome.unmerged, intent.unmerged))
        outcomes.set(intent, outcome);
    }
    this.stamps = stamps;
    return outcomes;
  }

  /** Whether a worktree has taken in this work on the `contested` files, committed or not. In doubt, it has not. */
  async isIn({ unmerged }: Intent, worktree: string, contested: (file: string) => boolean): Promise<boolean> {
    const branch = await currentBranch(worktree);
    const answer = await this.withScratchOrLog(async (scratch) => {
      for (const work of unmerged.filter((each) => each.worktree !== worktree || each.branch !== branch)) {
        const commit = await scratch.commit({ worktree, files: work.files });
        if ((await missingFrom(scratch, this.home, work, [commit]))?.files.some(contested)) return false;
      }
      return true;
    });
    return answer ?? false;
  }

  /** The part of its diff that matters most to someone with these claims. Empty if there is none to show. */
  async diffFor({ unmerged }: Intent, claims: Claim[], registry: Registry): Promise<string> {
    const diff = await this.withScratchOrLog((scratch) =>
      relevantDiff(scratch, this.home, unmerged, claims, registry),
    );
    return diff ?? "";
  }

  private outcomeOf(
    intent: Intent,
    branches: Map<string, Ref> | undefined,
    stacks: Stacks,
  ): Promise<WorkOutcome | null | undefined> {
    return this.tracking(intent, branches, stacks, async (tracker): Promise<WorkOutcome> => {
      const results: Awaited<ReturnType<WorkTracker["follow"]>>[] = [];
      for (const work of intent.unmerged) results.push(await tracker.follow(work));
      const unmerged = results.filter((result) => typeof result !== "string");
      if (unmerged.length > 0) return { state: "unmerged", unmerged };
      if (results.includes("merged")) return { state: "merged", why: WHY.merged };
      const [loss = "reverted"] = results.filter((result) => typeof result === "string");
      return { state: "abandoned", why: WHY[loss] };
    });
  }

  /** Runs `use`. Null if there is no base branch, as before the first commit, and nothing if git fails. */
  private tracking<T>(
    { baseBranch, createdAt }: Intent,
    known: Map<string, Ref> | undefined,
    stacks: Stacks,
    use: (tracker: WorkTracker) => Promise<T>,
  ): Promise<T | null | undefined> {
    return this.withScratchOrLog(async (scratch) => {
      const branches = known ?? (await listBranches(this.home));
      const tips = await baseTips(this.home, branches, baseBranch);
      const stacked = new StackedWork(scratch, this.home, tips, stacks);
      const stashed = new StashedWork(scratch, this.home, createdAt);
      return tips.length > 0 ? use(new WorkTracker(scratch, this.home, tips, stacked, stashed)) : null;
    });
  }

  private stacksOnDemand(): Stacks {
    let stacks: ReturnType<Stacks> | undefined;
    return () => {
      stacks ??= readStackedBranches(this.home);
      return stacks;
    };
  }

  private async withScratchOrLog<T>(use: Parameters<typeof withScratchStore<T>>[1]): Promise<T | undefined> {
    try {
      return this.gitFolder ? await withScratchStore(this.gitFolder, use) : undefined;
    } catch (error) {
      this.log.warn({ err: error }, "could not read finished work from git");
      return undefined;
    }
  }
}

function stampOf({ unmerged, baseBranch, ended }: Intent, branches: Map<string, Ref>): string {
  const stamps = unmerged.map(({ worktree, branch, files }) => [
    branch && tipsOf(branches, branch),
    isCheckout(worktree) && files.map((path) => fileStamp(join(worktree, path))),
  ]);
  return JSON.stringify([ended, knownBaseTips(branches, baseBranch) ?? [...branches], stamps]);
}
