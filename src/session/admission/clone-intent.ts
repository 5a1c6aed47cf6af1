import { v4 as uuid } from "uuid";
import type { Intent } from "../../intents/intent.ts";
import type { LossNotice } from "../../intents/losses/loss.ts";
import type { Pause } from "../../intents/pause.ts";
import type { Continue, EventNotice, Refusal, SessionEnding } from "../../intents/verdict.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { SyncReport } from "../sync-messages.ts";
import { AutoSync } from "./auto-sync.ts";
import { CallReports } from "./call-reports.ts";
import type { GuardedCall } from "./guarded-call.ts";
import { Hold } from "./hold.ts";
import type { IntentRequests, VerdictRequest } from "./intent-client.ts";
import type { AdmissionParts } from "./parts.ts";
import type { PlanList } from "./plans.ts";
import { Proposals } from "./proposals.ts";
import { Reporter, type ReportSender } from "./reporter.ts";
import { takeOver } from "./take-over.ts";
import { Verdicts } from "./verdicts.ts";

/** An intent with the master of one clone. */
export class CloneIntent implements IntentRequests {
  readonly id: string;
  private readonly parts: AdmissionParts;
  private readonly proposals: Proposals;
  private readonly reporter: Reporter;
  private readonly calls: CallReports;
  private readonly hold: Hold;
  private readonly autoSync: AutoSync;
  private readonly verdicts: Verdicts;

  constructor(parts: AdmissionParts, plans: PlanList, cwd: string, id: string = uuid()) {
    this.id = id;
    this.parts = parts;
    this.proposals = new Proposals(id, parts, plans, cwd);
    this.reporter = new Reporter(id, parts);
    this.calls = new CallReports(parts, this.proposals, this.reporter);
    this.hold = new Hold(id, parts.display, parts.holdTimeoutMs);
    this.autoSync = new AutoSync(id, parts);
    const { proposals, reporter, calls, hold, autoSync } = this;
    this.verdicts = new Verdicts(parts, { proposals, reporter, calls, hold, autoSync });
  }

  get writesFound(): number {
    return this.calls.writesFound;
  }

  get plans(): PlanList {
    return this.proposals.latest.plans;
  }

  get losses(): readonly LossNotice[] {
    return this.reporter.losses;
  }

  get syncs(): readonly SyncReport[] {
    return this.autoSync.reports;
  }

  get worktree(): string {
    return (this.proposals.location ?? this.parts.workspace).worktree;
  }

  get master(): MasterClient {
    return this.parts.master;
  }

  unresolvedConflicts(): string[] {
    return this.autoSync.unresolved();
  }

  propose(plans: PlanList, cwd: string): void {
    this.proposals.revise(plans, cwd);
    this.master.woken.notify();
  }

  verdict(request: VerdictRequest): Promise<Continue | Refusal | undefined> {
    return this.verdicts.ask(request);
  }

  begin(call: GuardedCall, verdict: Continue): Promise<void> {
    return this.calls.begin(call, verdict);
  }

  /** An allowed call is not to count here after all. */
  takeBack(call: GuardedCall): void {
    call.reserve();
    call.giveUp();
    this.calls.withdraw(call);
  }

  /** Keeps its next reports back until those intents have made theirs. */
  reportAfter(others: CloneIntent[]): void {
    const made = others.map(({ reporter }) => reporter.done);
    if (made.length > 0) void this.reporter.send(() => Promise.all(made));
  }

  finishCalls(author: string): void {
    this.calls.reportWrites((call) => call.author === author && !call.isReservation);
  }

  finishAllCalls(): Promise<void> {
    this.calls.reportWrites(() => true);
    return this.reporter.done;
  }

  reportGates(gates: Intent["gates"]): Promise<void> {
    return this.report((master) => master.request("gatesRan", { intent: this.id, gates }));
  }

  async takeOver(signal: AbortSignal): Promise<string[]> {
    const heard = await takeOver(this.parts.master, { intent: this.id, owner: this.proposals.owner }, signal);
    await this.proposals.arrive();
    return heard;
  }

  async latestNotices(): Promise<EventNotice[]> {
    return this.proposals.location ? this.reporter.latestNotices() : [];
  }

  cancel(): void {
    void this.settleAndReport((master) => master.request("cancel", { intent: this.id }));
  }

  idle(releaseAfterMs: number, pause: Pause | null): void {
    void this.settleAndReport((master) => master.request("idle", { intent: this.id, releaseAfterMs, pause }));
  }

  pause(pause: Pause | null): void {
    void this.report((master) => master.request("pause", { intent: this.id, pause }));
  }

  carryOn(): void {
    void this.report((master) => master.request("carryOn", { intent: this.id }));
  }

  awaitInput(): Promise<void> {
    return this.settleAndReport((master) => master.request("awaitInput", { intent: this.id }));
  }

  end(ending: SessionEnding): Promise<void> {
    return this.settleAndReport((master) => master.request("end", { intent: this.id, ending }));
  }

  /** Ends any hold and reports all writes, and then sends this. */
  private settleAndReport(send: ReportSender): Promise<void> {
    this.hold.end();
    this.calls.reportWrites(() => true);
    return this.report(async (master) => {
      // Whoever waits for this work is told of its thread.
      await this.parts.memory()?.caughtUp();
      await send(master);
    });
  }

  /** Sends a report, unless the master has never been asked and so knows of no intent. */
  private report(send: ReportSender): Promise<void> {
    return this.proposals.location ? this.reporter.send(send) : this.reporter.done;
  }
}
