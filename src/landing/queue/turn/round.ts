// One round of the queue: a batch is combined and tested, and lands as far as it is green. Whatever follows a
// culprit stays in the queue, to be combined again without it.
import { isDeepStrictEqual } from "node:util";
import { unique } from "../../../core/text.ts";
import { ownIdentity } from "../../../system/processes.ts";
import type { Combination, Step } from "../combining/combine.ts";
import { combineNow } from "../combining/combine-now.ts";
import type { Entry, Landed } from "../entry.ts";
import { squashMessage } from "../messages.ts";
import { findOthers } from "../others.ts";
import type { Queue } from "../queue.ts";
import { search, type Trial } from "../rules/halving.ts";
import { BEHIND_COMMAND, READY } from "../rules/standing.ts";
import type { BaseBranch } from "./base-branch.ts";
import type { LandingRecorder } from "./landing-recorder.ts";
import { RemoteBase } from "./remote.ts";
import type { GateFailure, Gates, Trials } from "./trials.ts";

export interface RoundParts {
  queue: Queue;
  base: BaseBranch;
  trials: Trials;
  recorder: LandingRecorder;
  signal: AbortSignal;
}

/** What the round was worked out from has changed, so another round has to. */
export class Outdated extends Error {}

export async function playRound(parts: RoundParts, batch: Entry[]): Promise<void> {
  const { queue, base } = parts;
  const remote = batch[0]?.terms.push ? await RemoteBase.find(base.home, base.name) : undefined;
  const [local, pushed] = await Promise.all([base.tip(), remote?.fetch()]);
  const combination = await combineNow(base, queue.store, batch, {
    tips: pushed ? [local, pushed] : [local],
    squashed: (entries, messages) => squashMessage(queue.master, entries, messages),
    dryRun: false,
  });
  await new Round(parts, combination, remote, { local, pushed }).play();
}

class Round {
  private readonly parts: RoundParts;
  private readonly combination: Combination<Entry>;
  private readonly remote: RemoteBase | undefined;
  /** Where the base branch is taken to be, here and on the remote. */
  private readonly tips: { local: string; pushed: string | undefined };
  /** How many of the steps have landed. */
  private landed = 0;

  constructor(
    parts: RoundParts,
    combination: Combination<Entry>,
    remote: RemoteBase | undefined,
    tips: Round["tips"],
  ) {
    this.parts = parts;
    this.combination = combination;
    this.remote = remote;
    this.tips = tips;
  }

  async play(): Promise<void> {
    await this.settleObstacles();
    const { steps } = this.combination;
    const trials: Trial[] = [];
    const failures = new Map<number, GateFailure>();
    for (
      let found = search(steps.length, trials);
      found.next !== "done";
      found = search(steps.length, trials)
    ) {
      if (found.next === "suspect") return this.judge(steps[found.step], failures.get(found.step + 1));
      const failure = await this.test(found.steps);
      trials.push({ steps: found.steps, passed: !failure });
      if (failure) failures.set(found.steps, failure);
      else await this.land(found.steps);
    }
  }

  private async settleObstacles(): Promise<void> {
    const { queue, base } = this.parts;
    for (const [entry, obstacle] of this.combination.setAside) {
      if (obstacle.state !== "conflict") queue.settle([entry], obstacle);
      else if (!obstacle.withBatch) {
        const { files, isMarked } = obstacle;
        const others = await findOthers(queue.store, base, entry, (file) => files.includes(file), {
          onlySuspects: true,
        });
        queue.settle([entry], { state: "conflict", files, isMarked, others });
      }
    }
  }

  /** Runs the gates of the first `count` steps on their tree, unless that is what the base branch has already. */
  private async test(count: number): Promise<GateFailure | undefined> {
    const commit = this.commitAfter(count);
    if (commit === this.tips.local) return undefined;
    const entries = this.entriesBetween(this.landed, count);
    return this.whileTesting(entries, (onGate) =>
      this.parts.trials.run(commit, this.gatesUpTo(count), onGate),
    );
  }

  /** Blames the step that fails on top of all before it, unless the base branch is red by itself. */
  private async judge(step: Step<Entry> | undefined, failure: GateFailure | undefined): Promise<void> {
    if (!step || !failure) throw new Error("a step is suspected that has not failed");
    const { queue, base, trials } = this.parts;
    const { gate, account } = failure;
    const isBaseRed = await this.whileTesting(step.sources, async (onGate) => {
      const fails = (commit: string): Promise<boolean> =>
        trials.fails(commit, gate, this.gatesUpTo(this.landed + 1), onGate);
      if (!(await fails(this.commitAfter(this.landed)))) return false;
      // A gate that the branch itself has turned green, such as its new test, is red on any base that lacks it.
      return !(await fails(step.fork)) || fails(step.sources.at(-1)?.tip ?? step.commit);
    });
    await this.requireUnmoved();
    if (isBaseRed) {
      const waiting = this.entriesBetween(this.landed, this.combination.steps.length);
      const gated = waiting.filter(({ terms }) => terms.gates.includes(gate));
      if (gated.length > 0) return queue.settle(gated, { state: "red_base", gate, account });
    }
    for (const entry of step.sources) {
      const others = await findOthers(queue.store, base, entry, (file) => account.includes(file));
      queue.settle([entry], { state: "failed", gate, account, others });
    }
  }

  /** Moves the base branch to the tree of the first `count` steps. The remote goes first, as it may refuse. */
  private async land(count: number): Promise<void> {
    const { queue, base, trials, recorder, signal } = this.parts;
    const { tips, remote } = this;
    const steps = this.combination.steps.slice(this.landed, count);
    const entries = steps.flatMap(({ sources }) => sources);
    const to = this.commitAfter(count);
    const gates = to === tips.local ? [] : this.gatesUpTo(count).gates;
    const flakyGates = gates.filter((gate) => trials.isFlaky(to, gate));
    const landed = steps.flatMap(({ sources, commit, files, leftOut }) =>
      sources.map(({ id }): [string, Omit<Landed, "state" | "landing">] => [
        id,
        { commit, files, leftOut, gates, flakyGates },
      ]),
    );
    const move = { from: tips.local, to, reason: `land ${entries.map(({ branch }) => branch).join(", ")}` };

    signal.throwIfAborted();
    if (!entries.every(({ id, terms }) => isDeepStrictEqual(queue.store.find(id)?.terms, terms)))
      throw new Outdated("the queue keeps changing");
    try {
      await recorder.move(base, move, landed, async (onPushed) => {
        if (remote && tips.pushed !== to) {
          await base.move(move, { dryRun: true });
          await remote.push(to);
          tips.pushed = to;
          onPushed();
        }
        if (to !== tips.local) await base.move(move, { onWait: () => queue.settle(entries, BEHIND_COMMAND) });
      });
    } catch (error) {
      await this.requireUnmoved({ onRemote: true });
      throw error;
    }
    tips.local = to;
    this.landed = count;
    await queue.tellMaster();
  }

  private async requireUnmoved({ onRemote = false } = {}): Promise<void> {
    const { base } = this.parts;
    const { local, pushed } = this.tips;
    if ((await base.tip()) !== local || (onRemote && this.remote && (await this.remote.fetch()) !== pushed))
      throw new Outdated(`${base.name} keeps moving`);
  }

  /** Shows these entries as being tested, and counts the runs, for as long as `test` takes. */
  private async whileTesting<T>(
    entries: Entry[],
    test: (onGate: (gate: string) => void) => Promise<T>,
  ): Promise<T> {
    const { queue, base, trials, recorder } = this.parts;
    const [runner, among, runsBefore] = [ownIdentity(), entries.length, trials.runs];
    try {
      return await test((gate) =>
        queue.settle(entries, { state: "testing", runner, gate, among, since: Date.now() }),
      );
    } finally {
      queue.settle(entries, READY);
      recorder.countRuns(base, this.tips.local, trials.runs - runsBefore);
    }
  }

  private commitAfter(count: number): string {
    return this.combination.steps[count - 1]?.commit ?? this.combination.root;
  }

  private entriesBetween(from: number, to: number): Entry[] {
    return this.combination.steps.slice(from, to).flatMap(({ sources }) => sources);
  }

  /** A tree has to pass the gates of every entry in it. */
  private gatesUpTo(count: number): Gates {
    const terms = this.entriesBetween(0, count).map((entry) => entry.terms);
    return {
      gates: unique(terms.flatMap(({ gates }) => gates)),
      gateTimeoutMs: Math.max(...terms.map(({ gateTimeoutMs }) => gateTimeoutMs)),
      sandbox: terms[0]?.sandbox ?? null,
    };
  }
}
