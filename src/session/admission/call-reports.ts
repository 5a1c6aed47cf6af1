// Tells the master when an intent's calls begin, and what they have written.

import type { Continue } from "../../intents/verdict.ts";
import { type WrittenFile, writtenFiles } from "../../system/fingerprint.ts";
import { StashGuard } from "../stash/guard.ts";
import type { GuardedCall } from "./guarded-call.ts";
import type { AdmissionParts } from "./parts.ts";
import type { Proposals } from "./proposals.ts";
import type { Reporter } from "./reporter.ts";
import { RunningCalls } from "./running-calls.ts";

export class CallReports {
  writesFound = 0;
  readonly running = new RunningCalls();
  readonly stash: StashGuard;
  private readonly parts: AdmissionParts;
  private readonly proposals: Proposals;
  private readonly reporter: Reporter;

  constructor(parts: AdmissionParts, proposals: Proposals, reporter: Reporter) {
    this.parts = parts;
    this.proposals = proposals;
    this.reporter = reporter;
    this.stash = new StashGuard(parts);
  }

  async begin(call: GuardedCall, { files: planned }: Continue): Promise<void> {
    const { proposals, running, reporter } = this;
    const { location } = proposals;
    const { change } = call;
    running.endReservationsOf(call.author);
    if (!location || !change || !call.hasMoreToWrite) return;
    if (call.stashSteps.length > 0) await reporter.send(() => this.stash.begin(call));
    const written = call.unchecked.map(({ write }) => write);
    const params = {
      claimant: proposals.claimantAt(location),
      context: proposals.contextAt(location),
      change,
      planned,
      ...(written.length > 0 && { change: { ...change, edits: written }, isWritten: true }),
    };
    try {
      await reporter.beginCall({ ...params, command: call.label }, () => running.has(call));
    } catch (error) {
      call.reserve();
      call.giveUp();
      this.reportWrites(() => false);
      throw error;
    }
  }

  /** Reports what has been written so far. The calls for which `isOver` holds will write no more. */
  reportWrites(isOver: (call: GuardedCall) => boolean): void {
    const { proposals, running, reporter } = this;
    const { location } = proposals;
    if (!location) return;
    void reporter.send(() => this.stash.recordEntries(isOver));
    void reporter.send(async () => {
      if (running.isEmpty) return;
      const { dispose, command, ...collected } = running.collectWrites(isOver);
      const noteWrites = (writes: WrittenFile[]): void => {
        this.writesFound += writes.length;
        const files = writes.filter(({ worktree }) => worktree === location.worktree);
        if (files.length > 0) this.parts.memory()?.wrote(proposals.intent, files, command);
      };
      noteWrites(writtenFiles(collected.writes));
      const report = {
        intent: proposals.intent,
        ...collected,
        branch: location.branch,
        context: proposals.contextAt(location),
      };
      reporter.keep(report, ({ found, branch }) => {
        noteWrites(found);
        location.branch = branch;
        dispose();
      });
    });
    reporter.deliverWrites();
  }

  /** Tells the master that a call will not run after all. */
  withdraw(call: GuardedCall): void {
    const { intent, location } = this.proposals;
    const withdrawal = location
      ? this.reporter.send((master) => master.request("withdraw", { intent, call: call.id }))
      : this.reporter.done;
    void withdrawal.then(() => call.dispose());
  }
}
