// Decides when a session's gates are due, and runs them.

import type { GateVerdict, PassTolerance, Verification } from "../gates/verification.ts";
import { changesNothing } from "../intents/plan.ts";
import type { IntentClient } from "./admission/intent-client.ts";
import type { AdmissionParts } from "./admission/parts.ts";
import { describeOthersInCheckout } from "./agent-messages.ts";
import type { StopAnswer } from "./checkpoints.ts";
import { describeFailedGate } from "./user-messages.ts";

/** What the gates have to say of the work. It is `unverified` if it has changed since they last ran. */
export type GateStatus = { gates: "unchanged" | "unverified" } | GateVerdict;

export class GateSchedule {
  verification: Verification | undefined;
  status: GateStatus = { gates: "unchanged" };

  private readonly parts: AdmissionParts;
  /** This turn has changed something, and the gates have neither passed nor been given up on. */
  private isDue = false;
  /**
   * The intents that made a call under a plan to change nothing, with their count of writes before it. Such a
   * call is a change only if it turns out to have written.
   */
  private readonly underEmptyPlan = new Map<IntentClient, number>();
  private hasPassedThisTurn = false;
  private running: AbortController | undefined;

  constructor(parts: AdmissionParts) {
    this.parts = parts;
  }

  isGate(command: string): boolean {
    return this.verification?.commands.includes(command.trim()) ?? false;
  }

  noteAllowedCall(intent: IntentClient): void {
    if (!intent.plans.every(changesNothing)) this.noteChange();
    else if (!this.underEmptyPlan.has(intent)) this.underEmptyPlan.set(intent, intent.writesFound);
  }

  /** Gates that are due stay due: a prompt may come in the middle of a turn, or from a background task. */
  beginTurn(): void {
    this.running?.abort();
    this.verification?.forgetFailures();
    this.hasPassedThisTurn = false;
  }

  endTurn(): void {
    this.running?.abort();
    this.isDue = false;
  }

  /**
   * Runs the gates, and returns their verdict. There is none if they are not due, or `signal` aborts. A run is
   * `superseded` if something else that the session did cut it short. Before asking for one after any unverified
   * change, call `withdrawOutdatedPass`.
   */
  async runIfDue(
    intent: IntentClient | undefined,
    when: "always" | "after this turn's changes" | "after any unverified change",
    signal: AbortSignal,
  ): Promise<GateVerdict | "superseded" | undefined> {
    const { verification } = this;
    if (!verification?.commands.length) return undefined;
    this.running?.abort();
    const running = new AbortController();
    this.running = running;

    // What the gates write must not be taken for the last call's doing.
    await intent?.finishAllCalls();
    await this.checkEmptyPlanForWrites();
    // A hook of the user's may have changed the tree at the last stop, and sent the agent back to work.
    if (this.hasPassedThisTurn && when !== "after any unverified change")
      await this.withdrawOutdatedPass(intent);
    const isDue = when === "after this turn's changes" ? this.isDue : this.status.gates === "unverified";
    if (!isDue && when !== "always") return undefined;

    intent?.carryOn();
    const verdict = await verification
      .run({
        signal: AbortSignal.any([signal, running.signal]),
        worktree: intent?.worktree,
        circumstances: (worktree) => this.describeOthersIn(worktree),
      })
      .finally(() => this.running === running && this.parts.display.clear());
    if (!verdict) return running.signal.aborted ? "superseded" : undefined;
    this.status = verdict;
    this.isDue = verdict.gates === "failed";
    this.hasPassedThisTurn = verdict.gates === "passed";
    await intent?.reportGates(verdict.gates === "passed" ? "passed" : "failed");
    return verdict;
  }

  /** Makes the gates due again if they passed on another tree than the present one. Returns whether they did. */
  async withdrawOutdatedPass(
    intent: IntentClient | undefined,
    tolerance: PassTolerance = "none",
  ): Promise<boolean> {
    const { status } = this;
    if (status.gates !== "passed" || (await this.verification?.isPassCurrent(tolerance))) return false;
    if (this.status !== status) return false;
    this.isDue = true;
    this.status = { gates: "unverified" };
    await intent?.reportGates(null);
    return true;
  }

  noteChange(): void {
    this.isDue = true;
    this.status = { gates: "unverified" };
    // A pass would be of a tree that is gone.
    this.running?.abort();
  }

  private async checkEmptyPlanForWrites(): Promise<void> {
    const counts = [...this.underEmptyPlan];
    this.underEmptyPlan.clear();
    await Promise.all(counts.map(([intent]) => intent.finishAllCalls()));
    if (counts.every(([intent, writesBefore]) => intent.writesFound === writesBefore)) return;
    this.isDue = true;
    this.status = { gates: "unverified" };
  }

  private async describeOthersIn(worktree: string): Promise<string> {
    const { master, session, log } = this.parts;
    try {
      return describeOthersInCheckout(await master.request("neighbours", { session, worktree }));
    } catch (error) {
      log.warn({ err: error }, "a gate's failure goes without the colleagues' edits");
      return "";
    }
  }
}

export function answerTo(verdict: GateVerdict | undefined): StopAnswer {
  if (!verdict || verdict.gates === "passed") return verdict ?? {};
  const { gates, failure, rejection } = verdict;
  if (gates === "failed") return { gates, resumeWith: rejection };
  return { gates, rejection, tellUser: `tether: ${describeFailedGate(failure, true)}` };
}
