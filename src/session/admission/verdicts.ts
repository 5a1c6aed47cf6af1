// Asks the master for a verdict on an intent, and again for as long as it is held.
import type { Change } from "../../intents/change.ts";
import type { Conflict, Continue, Refusal } from "../../intents/verdict.ts";
import type { OperationResult } from "../../protocol/operations.ts";
import type { AutoSync, SyncAttempt } from "./auto-sync.ts";
import type { CallReports } from "./call-reports.ts";
import type { GuardedCall } from "./guarded-call.ts";
import type { Hold } from "./hold.ts";
import type { VerdictRequest } from "./intent-client.ts";
import { Mutex } from "./mutex.ts";
import type { AdmissionParts } from "./parts.ts";
import type { Location, Proposal, Proposals } from "./proposals.ts";
import type { Reporter } from "./reporter.ts";

interface Collaborators {
  proposals: Proposals;
  reporter: Reporter;
  calls: CallReports;
  hold: Hold;
  autoSync: AutoSync;
}

export class Verdicts {
  private readonly parts: AdmissionParts & Collaborators;
  /** An intent has one position in the queue, so its calls ask one at a time. */
  private readonly asking = new Mutex();

  constructor(parts: AdmissionParts, collaborators: Collaborators) {
    this.parts = { ...parts, ...collaborators };
  }

  async ask(request: VerdictRequest): Promise<Continue | Refusal | undefined> {
    const { calls } = this.parts;
    const { call, signal } = request;
    if (!call) return this.waitOutHold(request);
    if (this.asking.isLocked) this.logWait(call);
    return this.asking.run(signal, async () => {
      // What earlier calls of the same reply wrote must count before this one is judged.
      calls.reportWrites(() => false);
      const verdict = await this.waitOutHold(request);
      if (verdict?.verdict === "continue") calls.running.add(call);
      else if (verdict) call.dispose();
      else calls.withdraw(call);
      return verdict;
    });
  }

  private async waitOutHold(request: VerdictRequest): Promise<Continue | Refusal | undefined> {
    try {
      return await this.askUntilAnswered(request);
    } catch (error) {
      this.parts.hold.breakOff();
      throw error;
    }
  }

  private async askUntilAnswered(request: VerdictRequest): Promise<Continue | Refusal | undefined> {
    const { master, proposals, hold } = this.parts;
    const { mayWait, call, isEarly, signal } = request;
    while (!signal.aborted) {
      const proposal = proposals.latest;
      const wakes = master.woken.count;
      const location = await proposals.arrive();
      const answer = await this.submit(proposal, location, request);
      if (!answer) break;
      if (signal.aborted || proposal !== proposals.latest) continue;
      if (answer.verdict !== "busy" && answer.verdict !== "hold")
        return this.accept(answer, proposal, location, call);

      const lacking = answer.verdict === "hold" ? answer.lacking : undefined;
      if (lacking && isEarly) return this.leaveToFirstCall();
      const attempt: SyncAttempt | undefined = lacking
        ? await this.parts.autoSync.endHold(lacking, location, {
            summary: proposal.redacted[0].summary,
            isTreeInUse: this.parts.calls.running.hasCommandOfOtherThan(call?.author),
          })
        : undefined;
      if (attempt?.outcome === "ask again") continue;
      if (answer.verdict === "hold" && !mayWait) return this.refuseToWait(answer.conflicts, attempt?.remark);
      if (call && answer.verdict === "hold") this.logWait(call);
      const pauseMs = hold.pauseAfter(answer, attempt?.remark);
      if (pauseMs > 0 && master.woken.count === wakes) await master.woken.next(pauseMs, signal);
    }
    if (call) hold.end();
    return undefined;
  }

  /** Asks once. Nothing if the agent has stopped waiting, or there is an objection to the call. */
  private async submit(
    { redacted: [plan, ...alongside], revision }: Proposal,
    location: Location,
    { mayWait, call, signal }: VerdictRequest,
  ): Promise<OperationResult<"admit"> | undefined> {
    const { master, proposals, reporter } = this.parts;
    await reporter.done;
    const change = call && (await this.describe(call, location));
    if (signal.aborted || call?.objection) return undefined;
    if (call) call.change = change;
    const asker = { claimant: proposals.claimantAt(location), context: proposals.contextAt(location) };
    return master.request("admit", { ...asker, plan, alongside, revision, mayWait, change });
  }

  private accept(
    verdict: Continue | Refusal,
    { plans }: Proposal,
    { branch, worktree }: Location,
    call: GuardedCall | undefined,
  ): Continue | Refusal {
    const { hold, reporter, proposals } = this.parts;
    // A call may be held under a plan that is not.
    if (call || !this.asking.isLocked)
      hold.end(verdict.verdict === "continue" ? verdict.handoffs : undefined);
    if (verdict.verdict === "continue") {
      reporter.hear(verdict.alerts);
      this.parts.memory()?.accept(plans, { intentId: proposals.intent, branch, worktree });
    }
    return verdict;
  }

  /** Leaves a plan's sync to its first call. A hold that is about to end is not worth showing. */
  private leaveToFirstCall(): undefined {
    if (!this.asking.isLocked) this.parts.hold.end();
  }

  /** Gives up a hold that the master left to a sync, which could not end it. */
  private async refuseToWait(conflicts: Conflict[], remark: string | undefined): Promise<Refusal> {
    const { display, master, proposals } = this.parts;
    if (remark) display.note(remark);
    await master.request("cancel", { intent: proposals.intent });
    return { verdict: "refuse", cause: "overlap", conflicts };
  }

  /** The call as the master is asked about it. The stash may differ after every wait, so it is looked at again. */
  private async describe(call: GuardedCall, { worktree }: Location): Promise<Change> {
    const { headless, hasTerminal, proposals, calls } = this.parts;
    const change = await call.describe(worktree, proposals.worktrees);
    call.objection = await calls.stash.objectionTo(call);
    return headless && !hasTerminal ? { ...change, isUnattended: true } : change;
  }

  /** Logs, once, that a call is held, or stands behind another of this intent's. */
  private logWait(call: GuardedCall): void {
    const { log, proposals } = this.parts;
    if (!call.hasWaited) log.info({ intent: proposals.intent, author: call.author }, "a call is waiting");
    call.hasWaited = true;
  }
}
