import { v4 as uuid } from "uuid";
import { redactJson } from "../../core/redaction.ts";
import type { Claimant } from "../../intents/intent.ts";
import type { Alert, Continue, Refusal, SessionEnding } from "../../intents/verdict.ts";
import type { SessionMemory } from "../../memory/session-memory.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import type { Logger } from "../../system/logger.ts";
import { ownIdentity } from "../../system/processes.ts";
import type { Settings } from "../../system/settings/settings.ts";
import { commonGitFolder, type Workspace } from "../../system/workspace.ts";
import type { GuardedCall } from "./guarded-call.ts";
import { Hold, type HoldDisplay } from "./hold.ts";
import { contextAt, locate, type Place } from "./place.ts";
import { type Report, Reporter } from "./reporter.ts";
import { RunningCalls } from "./running-calls.ts";
import type { Plans } from "./plans.ts";
import { takeOver } from "./take-over.ts";
import { Turnstile } from "./mutex.ts";

export interface IntentParts {
  master: MasterClient;
  workspace: Workspace;
  session: string;
  agent: string;
  editsAreSeen: boolean;
  settings: Settings;
  holdTimeoutMs: number;
  /** Private to this launch, and removed after it. */
  scratchFolder: string;
  display: HoldDisplay;
  log: Logger;
  /** Asked each time, as every stage of a pipeline has its own. */
  memory(): SessionMemory | undefined;
}

export interface Ask {
  mayWait: boolean;
  /** The tool call that will run if the verdict is continue. Without one, the verdict is on the plan alone. */
  call?: GuardedCall;
  signal: AbortSignal;
}

interface Proposal {
  plans: Plans;
  /** What the master is sent of them. */
  redacted: Plans;
  revision: number;
  place: Promise<Place>;
}

/** A session's side of one intent: it submits the plan and each change, sits out holds, and reports. */
export class SessionIntent {
  readonly id: string;
  /** How many writes its calls have been seen to make. */
  writesFound = 0;
  private readonly parts: IntentParts;
  private readonly owner = ownIdentity();
  private readonly worktrees: WorktreeFinder;
  private readonly running: RunningCalls;
  private readonly reporter: Reporter;
  private readonly hold: Hold;
  /** An intent has one place in the queue, so its calls ask one at a time. */
  private readonly asking = new Turnstile();
  private proposal: Proposal;
  private place: Place | undefined;

  constructor(parts: IntentParts, plans: Plans, cwd: string, id: string = uuid()) {
    this.id = id;
    this.parts = parts;
    this.worktrees = new WorktreeFinder(parts.workspace);
    this.running = new RunningCalls({ ...parts, inGit: commonGitFolder(parts.workspace) !== undefined });
    this.reporter = new Reporter(this.id, parts);
    this.hold = new Hold(this.id, parts.display, parts.holdTimeoutMs);
    this.proposal = this.proposalOf(plans, cwd, 1);
  }

  get plans(): Plans {
    return this.proposal.plans;
  }

  get worktree(): string {
    return (this.place ?? this.parts.workspace).worktree;
  }

  /** The next verdict is on these plans. The same ones again get a fresh verdict, not the last refusal. */
  propose(plans: Plans, cwd: string): void {
    this.proposal = this.proposalOf(plans, cwd, this.proposal.revision + 1);
    this.parts.master.woken.notify();
  }

  /** Waits out any hold. Returns nothing on abort; throws if the master is lost or the hold times out. */
  async verdict(ask: Ask): Promise<Continue | Refusal | undefined> {
    const { call, signal } = ask;
    if (!call) return this.waitForVerdict(ask);
    return this.asking.pass(signal, async () => {
      // What earlier calls of the same reply wrote must count before this one is judged.
      this.reportWrites(() => false);
      const verdict = await this.waitForVerdict(ask);
      if (verdict?.verdict === "continue") this.running.add(call);
      else if (verdict) call.dispose();
      else this.withdraw(call);
      return verdict;
    });
  }

  /** An allowed call is about to run. Any turn that its author was keeping is now used. */
  async begin(call: GuardedCall, { files }: Continue): Promise<void> {
    this.running.endReservationsOf(call.author);
    await this.report(() =>
      this.running.watch(call, (worktree) => (worktree === this.worktree ? files : [])),
    );
  }

  /** Every call that this author has made is over. */
  finishCalls(author: string): void {
    this.reportWrites((call) => call.author === author && !call.isReservation);
  }

  /** Resolves once what they wrote has been found. */
  finishAllCalls(): Promise<void> {
    this.reportWrites(() => true);
    return this.reporter.done;
  }

  reportGates(gates: "passed" | "failed"): Promise<void> {
    return this.report((master) => master.request("gatesRan", { intent: this.id, gates }));
  }

  /** Carries on with whatever an earlier process left under this id. Returns the news that it had heard. */
  async takeOver(signal: AbortSignal): Promise<string[]> {
    const heard = await takeOver(this.parts.master, { intent: this.id, owner: this.owner }, signal);
    this.place = await this.proposal.place;
    return heard;
  }

  async latestAlerts(): Promise<Alert[]> {
    return this.place ? this.reporter.latestAlerts() : [];
  }

  /** Gives up any wait, and keeps its claims. */
  cancel(): void {
    void this.windDown((master) => master.request("cancel", { intent: this.id }));
  }

  idle(releaseAfterMs: number): void {
    void this.windDown((master) => master.request("idle", { intent: this.id, releaseAfterMs }));
  }

  carryOn(): void {
    void this.report((master) => master.request("carryOn", { intent: this.id }));
  }

  awaitInput(): Promise<void> {
    return this.windDown((master) => master.request("awaitInput", { intent: this.id }));
  }

  /** Resolves when the master has been told, or could not be. */
  end(ending: SessionEnding): Promise<void> {
    return this.windDown((master) => master.request("end", { intent: this.id, ending }));
  }

  private proposalOf(plans: Plans, cwd: string, revision: number): Proposal {
    return { plans, redacted: redactJson(plans), revision, place: locate(cwd, this.worktrees) };
  }

  private async waitForVerdict({ mayWait, call, signal }: Ask): Promise<Continue | Refusal | undefined> {
    const { master } = this.parts;
    try {
      while (!signal.aborted) {
        const { proposal } = this;
        const wakes = master.woken.count;
        this.place = await proposal.place;
        await this.reporter.done;
        const change = await call?.describe(this.place.worktree, this.worktrees);
        if (signal.aborted) break;
        const [plan, ...alongside] = proposal.redacted;
        const asker = { claimant: this.claimantAt(this.place), context: contextAt(this.place, this.parts) };
        const submission = { ...asker, plan, alongside, revision: proposal.revision, mayWait, change };
        const verdict = await master.request("admit", submission);
        if (signal.aborted || proposal !== this.proposal) continue;

        if (verdict.verdict === "busy" || verdict.verdict === "hold") {
          const pauseMs = this.hold.sitOut(verdict);
          if (pauseMs > 0 && master.woken.count === wakes) await master.woken.next(pauseMs, signal);
        } else {
          // A call may be held under a plan that is not.
          if (call || !this.asking.isBusy)
            this.hold.end(verdict.verdict === "continue" ? verdict.handoffs : undefined);
          if (verdict.verdict === "continue") {
            const { branch, worktree } = this.place;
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

  private windDown(send: Report): Promise<void> {
    this.hold.end();
    this.reportWrites(() => true);
    return this.report(async (master) => {
      // Whoever waits for this work is told of its thread.
      await this.parts.memory()?.caughtUp();
      await send(master);
    });
  }

  private reportWrites(isOver: (call: GuardedCall) => boolean): void {
    const { place, running, reporter } = this;
    if (!place) return;
    void reporter.send(async () => {
      if (running.isEmpty) return;
      const { branches, dispose, command, ...harvest } = await running.harvest(isOver);
      this.writesFound += harvest.writes.length;
      const files = harvest.writes.flatMap(({ worktree, path }) => (worktree === place.worktree ? path : []));
      if (files.length > 0) this.parts.memory()?.wrote(this.id, files, command);
      if (branches.has(place.worktree)) place.branch = branches.get(place.worktree) ?? null;
      reporter.keep(
        { intent: this.id, ...harvest, branch: place.branch, context: contextAt(place, this.parts) },
        dispose,
      );
    });
    reporter.deliverWrites();
  }

  private withdraw(call: GuardedCall): void {
    const withdrawal = this.report((master) =>
      master.request("withdraw", { intent: this.id, call: call.id }),
    );
    void withdrawal.then(() => call.dispose());
  }

  /** There is nothing to report before the master has been asked. */
  private report(send: Report): Promise<void> {
    return this.place ? this.reporter.send(send) : this.reporter.done;
  }

  private claimantAt({ worktree, branch }: Place): Claimant {
    const { session, agent, settings } = this.parts;
    const { baseBranch, waitsForMerge } = settings;
    return { id: this.id, session, agent, worktree, branch, owner: this.owner, baseBranch, waitsForMerge };
  }
}
