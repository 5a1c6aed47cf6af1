// Keeps an intent's calls to their own entries of the stash. A call that leaves the stash alone costs nothing here.
import { join } from "node:path";
import { unique } from "../../core/text.ts";
import { reachesFile } from "../../intents/discard.ts";
import { currentBranch } from "../../system/git/head.ts";
import { branchesOutside, listStash } from "../../system/git/stash.ts";
import { dirtyFiles, gitStatus } from "../../system/git/status.ts";
import { type Stasher, StashMakers } from "../../system/stash-makers.ts";
import type { GuardedCall } from "../admission/guarded-call.ts";
import type { AdmissionParts } from "../admission/parts.ts";
import type { PlacedStashStep } from "../admission/placed-hazards.ts";
import { describeTrespass } from "./messages.ts";
import { entriesMadeBy, findTrespass, type PlacedEntry, standingOf } from "./rules.ts";

/** How things stood when a call that may add an entry began. */
interface Beginning {
  maker: Stasher;
  branch: string | null;
  commits: string[];
}

export class StashGuard {
  private readonly parts: AdmissionParts;
  private readonly makers: StashMakers;
  private readonly running = new Map<GuardedCall, Beginning>();

  constructor(parts: AdmissionParts) {
    this.parts = parts;
    this.makers = new StashMakers(parts.workspace);
  }

  /** Why the call may not run on the stash as it is now, if it may not. */
  async objectionTo({ stashSteps, author }: GuardedCall): Promise<string | undefined> {
    const lastTaking = stashSteps.findLast((step) => "entry" in step);
    if (!lastTaking) return undefined;
    const taker = this.stasherOf(author, lastTaking);
    const [list, branch] = await Promise.all([listStash(taker.worktree), currentBranch(taker.worktree)]);
    const entries = list.map(
      (entry, position): PlacedEntry => ({
        ...entry,
        position,
        standing: standingOf(entry, this.makers.of(entry.commit), taker, branch),
      }),
    );
    if (entries.every(({ standing }) => standing === "own")) return undefined;
    const withWork = await pushesWithWork(stashSteps);
    const trespass = findTrespass(stashSteps, entries, (push) => withWork.some((step) => step === push));
    return trespass && describeTrespass(trespass, entries, taker.isPlain);
  }

  /** Takes a last look before an allowed call runs. */
  async begin(call: GuardedCall): Promise<void> {
    const adding = call.stashSteps.find((step) => !("entry" in step));
    if (!adding) return;
    const maker = this.stasherOf(call.author, adding);
    const [list, branch] = await Promise.all([listStash(maker.worktree), currentBranch(maker.worktree)]);
    this.running.set(call, { maker, branch, commits: list.map(({ commit }) => commit) });
  }

  /** Records the entries that running calls have made so far, and lets go of the calls that are over. */
  async recordEntries(isOver: (call: GuardedCall) => boolean): Promise<void> {
    const running = [...this.running];
    const first = running[0]?.[1];
    if (!first) return;
    for (const [call] of running) if (isOver(call)) this.running.delete(call);
    // The records are read first, so that one which is made meanwhile is not taken for stale.
    const recorded = this.makers.commits;
    const list = await listStash(first.maker.worktree);
    for (const commit of recorded)
      if (!list.some((entry) => entry.commit === commit)) this.makers.forget(commit);

    const claimed = new Set<string>();
    for (const [{ stashSteps }, { maker, branch, commits }] of running) {
      const isOpen = (commit: string): boolean =>
        !claimed.has(commit) && (this.makers.of(commit) ?? maker).session === maker.session;
      const appeared = list.filter(({ commit }) => !commits.includes(commit) && isOpen(commit));
      const elsewhere = appeared.length > 0 ? await branchesOutside(maker.worktree) : [];
      for (const { commit } of entriesMadeBy(stashSteps, appeared, branch, elsewhere)) {
        if (this.makers.of(commit)?.author === undefined) this.makers.record(commit, maker);
        claimed.add(commit);
      }
    }
  }

  private stasherOf(author: string, { worktree }: PlacedStashStep): Stasher {
    return { session: this.parts.session, author, worktree, isPlain: !this.parts.editsAreSeen };
  }
}

/** The pushes that find something to stash in the tree as it is. One that finds nothing adds no entry. */
async function pushesWithWork(steps: PlacedStashStep[]): Promise<PlacedStashStep[]> {
  const pushes = steps.filter((step) => step.kind === "push");
  const found: PlacedStashStep[] = [];
  for (const worktree of unique(pushes.map((push) => push.worktree))) {
    const status = await gitStatus(worktree);
    const findsWork = (push: (typeof pushes)[number]): boolean =>
      push.worktree === worktree &&
      (push.takesUntracked ? dirtyFiles(status) : status.modified).some((path) =>
        reachesFile(push, join(worktree, path)),
      );
    found.push(...pushes.filter(findsWork));
  }
  return found;
}
