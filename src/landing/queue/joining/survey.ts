// A look at a clone's branches, to find the work on them that could land.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../../../core/text.ts";
import { type Intent, isLive } from "../../../intents/intent.ts";
import { isInThisClone, placesOf, type WorkPlace } from "../../../intents/work-places.ts";
import { gitOutput } from "../../../system/git/git.ts";
import { readStackedBranches, type StackedBranch } from "../../../system/git/stacked-branches.ts";
import { loadSettings } from "../../../system/settings/settings.ts";
import { reasonFor } from "../../stops.ts";
import { listOwnWorktrees, type OwnWorktree } from "../../worktrees/records.ts";
import type { Terms } from "../entry.ts";
import type { Queue } from "../queue.ts";
import { filesToCommit, NOTHING_UNCOMMITTED, readUncommitted, type Uncommitted } from "./commit.ts";
import { objectionTo } from "./fitness.ts";
import { intentsOn, type Work } from "./work.ts";

/** A branch has work that may land, or an objection to that. With neither, it has nothing that the base lacks. */
export interface Finding {
  branch: string;
  work?: Work;
  objection?: string;
}

interface Known {
  /** The live and unmerged intents. */
  intents: Intent[];
  worktrees: Pick<WorkPlace, "worktree" | "branch">[];
}

interface Facts extends Known {
  /** By name: the local branches, with when each was last committed to. */
  branches: Map<string, { tip: string; committedAt: number; isMerged: boolean }>;
  own: OwnWorktree[];
  stacks: Map<string, StackedBranch>;
  idleReleaseMs: number;
}

export class Survey {
  readonly baseBranch: string;
  /** The branches that are in the queue already. */
  readonly queued: string[];
  private readonly queue: Queue;
  private readonly terms: Terms;
  private readonly facts: Facts;
  private everyIntent: Promise<Intent[]> | undefined;

  static async take(queue: Queue, terms: Terms, known: Known): Promise<Survey> {
    const { workspace } = queue;
    const [branches, own, stacks, { idleReleaseMs }] = await Promise.all([
      readBranches(workspace.worktree, terms.baseBranch),
      listOwnWorktrees(workspace),
      readStackedBranches(workspace.worktree),
      loadSettings(workspace),
    ]);
    return new Survey(queue, terms, { ...known, branches, own, stacks, idleReleaseMs });
  }

  private constructor(queue: Queue, terms: Terms, facts: Facts) {
    this.queue = queue;
    this.terms = terms;
    this.facts = facts;
    this.baseBranch = terms.baseBranch;
    this.queued = queue.store.queued().map(({ branch }) => branch);
  }

  /** The branches that an agent has worked on, that tether has made, or that have been in the queue. Any other is the user's. */
  candidates(): string[] {
    const { intents, own, worktrees } = this.facts;
    const places = intents.flatMap(placesOf).filter(isInThisClone);
    const branchOf = ({ branch, worktree }: WorkPlace): string | null | undefined =>
      branch ?? worktrees.find((each) => each.worktree === worktree)?.branch;
    const others = [...own, ...this.queue.store.unlanded()].map(({ branch }) => branch);
    return this.existing([...this.queued, ...places.map(branchOf), ...others]);
  }

  /** The local branches that one is stacked on, and that have not landed since. */
  parentsOf(branch: string): string[] {
    const parents = this.facts.stacks.get(branch)?.parents ?? [];
    return this.existing(
      parents.filter((layer) => !this.queue.store.hasLanded(layer)).map((layer) => layer.branch),
    );
  }

  async examine(branch: string, isNamed: boolean): Promise<Finding> {
    const { store } = this.queue;
    const { branches, worktrees, own } = this.facts;
    const { tip = "", committedAt = 0, isMerged = true } = branches.get(branch) ?? {};
    const worktree = worktrees.find((each) => each.branch === branch)?.worktree ?? null;
    const uncommitted = worktree ? await readUncommitted(worktree).catch(reasonFor) : NOTHING_UNCOMMITTED;
    if (typeof uncommitted === "string") return { branch, objection: uncommitted };
    const isDirty = filesToCommit(uncommitted).length > 0;
    if (!isDirty && !this.queued.includes(branch) && (isMerged || store.isLandedAt(branch, tip)))
      return { branch };

    const intents = intentsOn(branch, this.facts.intents);
    const endings = intents.map((intent) => this.endingOf(intent));
    const finishedAt =
      endings.length > 0 ? Math.max(...endings) : lastWritten(worktree, uncommitted, committedAt);
    const ownWorktree = own.find(({ root }) => root === worktree);
    const work = {
      branch,
      tip,
      worktree,
      isOwnWorktree: ownWorktree !== undefined,
      uncommitted,
      intents,
      finishedAt,
    };
    // Work in the queue was fit when it joined. Its agent may well be waiting for it, in the middle of a turn.
    const lastEntry = store.latestOf(branch);
    if (
      lastEntry &&
      this.queued.includes(branch) &&
      (this.queue.isAwaited(lastEntry) || (!isDirty && lastEntry.tip === tip))
    )
      return { branch, work };
    const objection = objectionTo(work, {
      isNamed,
      gates: this.terms.gates,
      isSubagents: this.queue.subagents.onBranch(branch) !== undefined,
      isRunning: ownWorktree?.isRunning ?? false,
      isDropped: intents.length === 0 && !isNamed && (await this.isDropped(branch)),
      lastEntry,
    });
    return objection ? { branch, objection } : { branch, work };
  }

  private existing(names: (string | null | undefined)[]): string[] {
    const { branches } = this.facts;
    return unique(
      names.flatMap((name) => (name && name !== this.baseBranch && branches.has(name) ? name : [])),
    );
  }

  private endingOf(intent: Intent): number {
    if (!isLive(intent)) return intent.ended?.at ?? intent.createdAt;
    return Math.min(Date.now(), (intent.idleUntil ?? Number.POSITIVE_INFINITY) - this.facts.idleReleaseMs);
  }

  /** Whether the last work that was done on a branch has been released, or has been given up on. */
  private async isDropped(branch: string): Promise<boolean> {
    this.everyIntent ??= this.queue.master.request("status", { all: true });
    const done = (await this.everyIntent).filter(
      (intent) => intent.branch === branch && isInThisClone(intent),
    );
    return done.findLast(({ changedFiles }) => changedFiles.length > 0)?.state === "abandoned";
  }
}

/** When a worktree's uncommitted files were last written, or else `committedAt`. */
function lastWritten(worktree: string | null, uncommitted: Uncommitted, committedAt: number): number {
  const timeOf = (file: string): number =>
    lstatSync(join(worktree ?? "", file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return filesToCommit(uncommitted).reduce((latest, file) => Math.max(latest, timeOf(file)), committedAt);
}

async function readBranches(cwd: string, baseBranch: string): Promise<Facts["branches"]> {
  const list = async (...filter: string[]): Promise<string[]> => {
    const format = "--format=%(refname:lstrip=2) %(objectname) %(committerdate:unix)";
    return (await gitOutput(cwd, ["for-each-ref", format, ...filter, "refs/heads"]))
      .split("\n")
      .filter(Boolean);
  };
  const [all, merged] = await Promise.all([list(), list(`--merged=refs/heads/${baseBranch}`)]);
  return new Map(
    all.map((line) => {
      const [name = "", tip = "", seconds] = line.split(" ");
      return [name, { tip, committedAt: Number(seconds) * 1000, isMerged: merged.includes(line) }];
    }),
  );
}
