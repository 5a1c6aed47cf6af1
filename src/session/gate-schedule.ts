// Decides when a session's gates are due, and runs them.

import type { GateVerdict, Verification } from "../gates/verification.ts";
import { changesNothing } from "../intents/plan.ts";
import type { IntentParts, SessionIntent } from "./admission/intent-client.ts";
import { describeNeighbours } from "./agent-messages.ts";
import type { StopAnswer } from "./checkpoints.ts";
import { describeFailedGate } from "./user-messages.ts";

/** How the work stands with its gates. `unverified` has changed since they last ran. */
export type Standing = { gates: "unchanged" | "unverified" } | GateVerdict;

export class FinishLine {
  verification: Verification | undefined;
  standing: Standing = { gates: "unchanged" };

  private readonly parts: IntentParts;
  /** This turn has changed something, and the gates have neither passed nor been given up on. */
  private isDue = false;
  /** Under a plan to change nothing, a call is a change only if it turns out to have written. */
  private errand: { intent: SessionIntent; writesBefore: number } | undefined;
  private running: AbortController | undefined;

  constructor(parts: IntentParts) {
    this.parts = parts;
  }

  isGate(command: string): boolean {
    return this.verification?.commands.includes(command.trim()) ?? false;
  }

  noteAllowedCall(intent: SessionIntent): void {
    if (!intent.plans.every(changesNothing)) this.noteChange();
    else if (this.errand?.intent !== intent) this.errand = { intent, writesBefore: intent.writesFound };
  }

  /** What is due stays so: a prompt may come in the middle of a turn, or from a background task. */
  beginTurn(): void {
    this.running?.abort();
    this.verification?.forgetFailures();
  }

  endTurn(): void {
    this.running?.abort();
    this.isDue = false;
  }

  /** Nothing if the gates are not due, or `signal` aborts. `overtaken` by whatever else the session did next. */
  async cross(
    intent: SessionIntent | undefined,
    when: "always" | "after this turn's changes" | "after any unverified change",
    signal: AbortSignal,
  ): Promise<GateVerdict | "overtaken" | undefined> {
    const { verification } = this;
    if (!verification?.commands.length) return undefined;
    this.running?.abort();
    const running = new AbortController();
    this.running = running;

    // What the gates write must not be taken for the last call's doing.
    await intent?.finishAllCalls();
    await this.judgeErrand();
    const isDue = when === "after this turn's changes" ? this.isDue : this.standing.gates === "unverified";
    if (!isDue && when !== "always") return undefined;

    intent?.carryOn();
    const verdict = await verification
      .run({
        signal: AbortSignal.any([signal, running.signal]),
        worktree: intent?.worktree,
        circumstances: (worktree) => this.describeCompany(worktree),
      })
      .finally(() => this.running === running && this.parts.display.clear());
    if (!verdict) return running.signal.aborted ? "overtaken" : undefined;
    this.standing = verdict;
    this.isDue = verdict.gates === "failed";
    await intent?.reportGates(verdict.gates === "passed" ? "passed" : "failed");
    return verdict;
  }

  private noteChange(): void {
    this.isDue = true;
    this.standing = { gates: "unverified" };
    // A pass would be of a tree that is gone.
    this.running?.abort();
  }

  private async judgeErrand(): Promise<void> {
    const { errand } = this;
    this.errand = undefined;
    await errand?.intent.finishAllCalls();
    if (!errand || errand.intent.writesFound === errand.writesBefore) return;
    this.isDue = true;
    this.standing = { gates: "unverified" };
  }

  private async describeCompany(worktree: string): Promise<string> {
    const { master, session, log } = this.parts;
    try {
      return describeNeighbours(await master.request("neighbours", { session, worktree }));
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
