import { v4 as uuid } from "uuid";
import { redactJson } from "../../core/redaction.ts";
import type { Change, WorktreeFile } from "../../intents/change.ts";
import type { Claimant, Intent } from "../../intents/intent.ts";
import type { LossNotice } from "../../intents/losses/loss.ts";
import type { Pause } from "../../intents/pause.ts";
import type {
  Conflict,
  Continue,
  EventNotice,
  Handoff,
  Refusal,
  SessionEnding,
} from "../../intents/verdict.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { PlanContext } from "../../registry/registry.ts";
import { currentBranch } from "../../system/git/head.ts";
import { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import { ownIdentity } from "../../system/processes.ts";
import { StashGuard } from "../stash/guard.ts";
import { SUBAGENT_AT_WORK, type SyncReport } from "../sync-messages.ts";
import { AutoSync } from "./auto-sync.ts";
import type { GuardedCall } from "./guarded-call.ts";
import { Hold } from "./hold.ts";
import { Mutex } from "./mutex.ts";
import type { AdmissionParts } from "./parts.ts";
import type { PlanList } from "./plans.ts";
import { Reporter, type ReportSender } from "./reporter.ts";
import { RunningCalls } from "./running-calls.ts";
import { takeOver } from "./take-over.ts";

export interface VerdictRequest {
  mayWait: boolean;
  /** The tool call that will run if the verdict is continue. Without one, the verdict is on the plan alone. */
  call?: GuardedCall;
  /** The agent is not waiting for the answer, so its tree must be left as it is. */
  isEarly?: boolean;
  signal: AbortSignal;
}

/** Where an agent is at work. It can move to another worktree of the clone while it runs. */
interface Location {
  cwd: string;
  worktree: string;
  branch: string | null;
}

/** One revision of an intent's plans. */
interface Proposal {
  plans: PlanList;
  /** The plans as the master is sent them, without secrets. */
  redacted: PlanList;
  revision: number;
  location: Promise<Location>;
}

/** The requests to the master about one intent: for a verdict, again while it is held, and to report. */
export class IntentClient {
  readonly id: string;
  /** How many writes its calls have been seen to make. */
  writesFound = 0;
  private readonly parts: AdmissionParts;
  private readonly owner = ownIdentity();
  private readonly worktrees: WorktreeFinder;
  private readonly running = new RunningCalls();
  private readonly reporter: Reporter;
  private readonly hold: Hold;
  private readonly stash: StashGuard;
  private readonly autoSync: AutoSync;
  /** An intent has one position in the queue, so its calls ask one at a time. */
  private readonly asking = new Mutex();
  private proposal: Proposal;
  /** Unset until the master has first been asked. */
  private location: Location | undefined;

  constructor(parts: AdmissionParts, plans: PlanList, cwd: string, id: string = uuid()) {
    this.id = id;
    this.parts = parts;
    this.worktrees = new WorktreeFinder(parts.workspace);
    this.reporter = new Reporter(this.id, parts);
    this.hold = new Hold(this.id, parts.display, parts.holdTimeoutMs);
    this.stash = new StashGuard(parts);
    this.autoSync = new AutoSync(this.id, parts);
    this.proposal = this.proposalOf(plans, cwd, 1);
  }

  get plans(): PlanList {
    return this.proposal.plans;
  }

  get losses(): readonly LossNotice[] {
    return this.reporter.losses;
  }

  get syncs(): readonly SyncReport[] {
    return this.autoSync.reports;
  }

  get worktree(): string {
    return (this.location ?? this.parts.workspace).worktree;
  }

  get master(): MasterClient {
    return this.parts.master;
  }

  /** The files in which a sync left a conflict that is still there. */
  unresolvedConflicts(): string[] {
    return this.autoSync.unresolved();
  }

  /** The session's intent with the master of this checkout, which may be another clone's. */
  inCheckout(_checkout: string): IntentClient {
    return this;
  }

  /** The intent that was given this handoff, whose master knows the rest of it. */
  recipientOf(_handoff: Handoff): IntentClient {
    return this;
  }

  /** Has the next verdict be on these plans. The same ones again get a fresh verdict, not the last refusal. */
  propose(plans: PlanList, cwd: string): void {
    this.proposal = this.proposalOf(plans, cwd, this.proposal.revision + 1);
    this.parts.master.woken.notify();
  }

  /** Waits out any hold. Returns nothing on abort or an objection; throws if the master is lost or the hold times out. */
  async verdict(request: VerdictRequest): Promise<Continue | Refusal | undefined> {
    const { call, signal } = request;
    if (!call) return this.waitForVerdict(request);
    if (this.asking.isLocked) this.logWait(call);
    return this.asking.run(signal, async () => {
      // What earlier calls of the same reply wrote must count before this one is judged.
      this.reportWrites(() => false);
      const verdict = await this.waitForVerdict(request);
      if (verdict?.verdict === "continue") this.running.add(call);
      else if (verdict) call.dispose();
      else this.withdraw(call);
      return verdict;
    });
  }

  /** An allowed call is about to run. Throws if no snapshot can be taken. It uses up any reservation of its author's. */
  async begin(call: GuardedCall, { files: planned }: Continue): Promise<void> {
    const { location, running, reporter } = this;
    const { change } = call;
    running.endReservationsOf(call.author);
    if (!location || !change || !call.hasMoreToWrite) return;
    if (call.stashSteps.length > 0) await reporter.send(() => this.stash.begin(call));
    const written = call.unchecked.map(({ write }) => write);
    const params = {
      claimant: this.claimantAt(location),
      context: this.contextAt(location),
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

  /** An allowed call is not to count here after all. */
  takeBack(call: GuardedCall): void {
    call.reserve();
    call.giveUp();
    this.withdraw(call);
  }

  /** Keeps its next reports back until those intents have made theirs. */
  protected reportAfter(others: IntentClient[]): void {
    const made = others.map(({ reporter }) => reporter.done);
    if (made.length > 0) void this.reporter.send(() => Promise.all(made));
  }

  /** Every call that this author has made is over. */
  finishCalls(author: string): void {
    this.reportWrites((call) => call.author === author && !call.isReservation);
  }

  /** Every call is over. Resolves once what they wrote has been found. */
  finishAllCalls(): Promise<void> {
    this.reportWrites(() => true);
    return this.reporter.done;
  }

  reportGates(gates: Intent["gates"]): Promise<void> {
    return this.report((master) => master.request("gatesRan", { intent: this.id, gates }));
  }

  /**
   * Carries on with whatever an earlier process left under this id. Returns the ids of what its agent was
   * told.
   */
  async takeOver(signal: AbortSignal): Promise<string[]> {
    const heard = await takeOver(this.parts.master, { intent: this.id, owner: this.owner }, signal);
    this.location = await this.proposal.location;
    return heard;
  }

  async latestNotices(): Promise<EventNotice[]> {
    return this.location ? this.reporter.latestNotices() : [];
  }

  /** Gives up any wait, and keeps its claims. */
  cancel(): void {
    void this.settleAndReport((master) => master.request("cancel", { intent: this.id }));
  }

  idle(releaseAfterMs: number, pause: Pause | null): void {
    void this.settleAndReport((master) => master.request("idle", { intent: this.id, releaseAfterMs, pause }));
  }

  /** Begins a pause that has no time limit, or with null ends it. */
  pause(pause: Pause | null): void {
    void this.report((master) => master.request("pause", { intent: this.id, pause }));
  }

  carryOn(): void {
    void this.report((master) => master.request("carryOn", { intent: this.id }));
  }

  awaitInput(): Promise<void> {
    return this.settleAndReport((master) => master.request("awaitInput", { intent: this.id }));
  }

  /** Resolves when the master has been told, or could not be. */
  end(ending: SessionEnding): Promise<void> {
    return this.settleAndReport((master) => master.request("end", { intent: this.id, ending }));
  }

  private proposalOf(plans: PlanList, cwd: string, revision: number): Proposal {
    return { plans, redacted: redactJson(plans), revision, location: this.locate(cwd) };
  }

  private async waitForVerdict({
    mayWait,
    call,
    isEarly,
    signal,
  }: VerdictRequest): Promise<Continue | Refusal | undefined> {
    const { master } = this.parts;
    try {
      while (!signal.aborted) {
        const { proposal } = this;
        const wakes = master.woken.count;
        this.location = await proposal.location;
        await this.reporter.done;
        const change = call && (await this.describe(call, this.location));
        if (signal.aborted || call?.objection) break;
        if (call) call.change = change;
        const [plan, ...alongside] = proposal.redacted;
        const asker = { claimant: this.claimantAt(this.location), context: this.contextAt(this.location) };
        const submission = { ...asker, plan, alongside, revision: proposal.revision, mayWait, change };
        const verdict = await master.request("admit", submission);
        if (signal.aborted || proposal !== this.proposal) continue;

        if (verdict.verdict === "busy" || verdict.verdict === "hold") {
          let remark: string | undefined;
          if (verdict.verdict === "hold" && verdict.lacking) {
            // Its first call will sync, and a hold that is about to end is not worth showing.
            if (isEarly && !this.asking.isLocked) this.hold.end();
            if (isEarly) return undefined;
            remark = this.running.hasCommandOfOtherThan(call?.author)
              ? SUBAGENT_AT_WORK
              : await this.autoSync.bringIn(verdict.lacking, this.location, plan.summary);
            if (!remark) continue;
            if (verdict.lacking.isOverdue && remark !== SUBAGENT_AT_WORK) {
              this.parts.display.note(remark);
              await master.request("forgoSync", { intent: this.id });
              continue;
            }
          }
          if (verdict.verdict === "hold" && !mayWait) return this.refuseToWait(verdict.conflicts, remark);
          if (call && verdict.verdict === "hold") this.logWait(call);
          const pauseMs = this.hold.pauseAfter(verdict, remark);
          if (pauseMs > 0 && master.woken.count === wakes) await master.woken.next(pauseMs, signal);
        } else {
          // A call may be held under a plan that is not.
          if (call || !this.asking.isLocked)
            this.hold.end(verdict.verdict === "continue" ? verdict.handoffs : undefined);
          if (verdict.verdict === "continue") {
            const { branch, worktree } = this.location;
            this.reporter.hear(verdict.alerts);
            this.parts.memory()?.accept(proposal.plans, { intentId: this.id, branch, worktree });
          }
          return verdict;
        }
      }
      if (call) this.hold.end();
      return undefined;
    } catch (error) {
      this.hold.breakOff();
      throw error;
    }
  }

  /** Gives up a hold that the master left to a sync, which could not end it. */
  private async refuseToWait(conflicts: Conflict[], remark: string | undefined): Promise<Refusal> {
    if (remark) this.parts.display.note(remark);
    await this.master.request("cancel", { intent: this.id });
    return { verdict: "refuse", cause: "overlap", conflicts };
  }

  /** The call as the master is asked about it. The stash may differ after every wait, so it is looked at again. */
  private async describe(call: GuardedCall, { worktree }: Location): Promise<Change> {
    const { headless, hasTerminal } = this.parts;
    const change = await call.describe(worktree, this.worktrees);
    call.objection = await this.stash.objectionTo(call);
    return headless && !hasTerminal ? { ...change, isUnattended: true } : change;
  }

  /** Logs, once, that a call is held, or stands behind another of this intent's. */
  private logWait(call: GuardedCall): void {
    if (!call.hasWaited) this.parts.log.info({ intent: this.id, author: call.author }, "a call is waiting");
    call.hasWaited = true;
  }

  /** Ends any hold and reports all writes, and then sends this. */
  private settleAndReport(send: ReportSender): Promise<void> {
    this.hold.end();
    this.reportWrites(() => true);
    return this.report(async (master) => {
      // Whoever waits for this work is told of its thread.
      await this.parts.memory()?.caughtUp();
      await send(master);
    });
  }

  private reportWrites(isOver: (call: GuardedCall) => boolean): void {
    const { location, running, reporter } = this;
    if (!location) return;
    void reporter.send(() => this.stash.recordEntries(isOver));
    void reporter.send(async () => {
      if (running.isEmpty) return;
      const { dispose, command, ...collected } = running.collectWrites(isOver);
      const noteWrites = (writes: WorktreeFile[]): void => {
        this.writesFound += writes.length;
        const files = writes.flatMap(({ worktree, path }) => (worktree === location.worktree ? path : []));
        if (files.length > 0) this.parts.memory()?.wrote(this.id, files, command);
      };
      noteWrites(collected.writes);
      const report = {
        intent: this.id,
        ...collected,
        branch: location.branch,
        context: this.contextAt(location),
      };
      reporter.keep(report, ({ found, branch }) => {
        noteWrites(found);
        location.branch = branch;
        dispose();
      });
    });
    reporter.deliverWrites();
  }

  private withdraw(call: GuardedCall): void {
    const withdrawal = this.report((master) =>
      master.request("withdraw", { intent: this.id, call: call.id }),
    );
    void withdrawal.then(() => call.dispose());
  }

  /** Sends a report, unless the master has never been asked and so knows of no intent. */
  private report(send: ReportSender): Promise<void> {
    return this.location ? this.reporter.send(send) : this.reporter.done;
  }

  private async locate(cwd: string): Promise<Location> {
    const worktree = await this.worktrees.around(cwd);
    return { cwd, worktree, branch: await currentBranch(worktree) };
  }

  private contextAt({ cwd, worktree }: Location): PlanContext {
    const { editsAreSeen, settings } = this.parts;
    return { worktree, cwd, editsAreSeen, sharedFiles: settings.sharedFiles, concepts: settings.concepts };
  }

  private claimantAt({ worktree, branch }: Location): Claimant {
    const { session, agent, settings, lineage, borrowsPlan } = this.parts;
    const subagent = lineage ? { lineage, borrowsPlan: borrowsPlan?.() ?? false } : null;
    const { baseBranch, waitsForMerge, syncs } = settings;
    const { id, owner } = this;
    return { id, session, subagent, agent, worktree, branch, owner, baseBranch, waitsForMerge, syncs };
  }
}
