// A session's work in one worktree: the plans that it has heard, its intents, and the judging of its calls.
import type { ValueOrProblem } from "../core/json.ts";
import type { Plan } from "../intents/plan.ts";
import { Wakeup } from "../system/wakeup.ts";
import { Admission } from "./admission/admission.ts";
import { Notices } from "./admission/notices.ts";
import { OpenIntents } from "./admission/open-intents.ts";
import type { AdmissionParts } from "./admission/parts.ts";
import { PlanSightings } from "./admission/plan-sightings.ts";
import { Plans } from "./admission/plans.ts";
import { SharedCheckout } from "./checkout/shared-checkout.ts";
import { withWorktreeAdvice } from "./checkout/worktree-advice.ts";
import {
  type AssistantText,
  MAIN_AGENT,
  type Source,
  type ToolAnswer,
  type ToolCall,
  type ToolEffect,
} from "./checkpoints.ts";
import type { GateSchedule } from "./gate-schedule.ts";
import { TurnProgress } from "./pauses/turn-progress.ts";
import type { Doubt } from "./shell/read-only.ts";

/** How long a change with no plan waits for one that may be on its way, in the same message. */
export const PLAN_PATIENCE_MS = 1500;

/** The main agent has one, and so have the subagents in each other worktree. */
export class WorktreeSession {
  readonly plans = new Plans();
  readonly progress = new TurnProgress();
  readonly intents: OpenIntents;
  readonly notices: Notices;
  readonly checkout: SharedCheckout;
  readonly admission: Admission;
  sightings = new PlanSightings();
  private readonly isSubagents: boolean;
  private readonly planHeard = new Wakeup();

  /** `gates` are the whole session's: a change in any worktree makes them due. */
  constructor(given: AdmissionParts, gates: GateSchedule) {
    const parts = { ...given, borrowsPlan: () => this.plans.isOnBorrowedPlan };
    const display = withWorktreeAdvice(parts.display, () => this.intents.current?.worktree);
    this.isSubagents = parts.lineage !== undefined;
    this.intents = new OpenIntents({ ...parts, display });
    this.notices = new Notices(parts);
    this.checkout = new SharedCheckout(parts, this.intents);
    const { plans, intents, notices, checkout } = this;
    this.admission = new Admission(parts, { plans, intents, notices, gates, checkout });
  }

  get hasPlan(): boolean {
    return this.intents.current !== undefined;
  }

  /** The next change may well come with a plan, so a profile should let that message's text arrive first. */
  get expectsPlan(): boolean {
    return this.plans.expectsPlan;
  }

  hear(message: AssistantText): void {
    this.takePlans(this.sightings.newIn(message), message);
  }

  hearCall(effect: ToolEffect, source: Source): void {
    this.takePlans(this.sightings.newInCall(effect, source.channel), source);
  }

  /** Waits a moment for a plan. Where calls ask side by side, a change may overtake the call that states it. */
  async awaitPlan(signal: AbortSignal): Promise<void> {
    if (!this.hasPlan && !this.plans.turn.problem) await this.planHeard.next(PLAN_PATIENCE_MS, signal);
  }

  /** Notes a call of any kind, and takes any plan in it. */
  noteCall(call: ToolCall): void {
    this.plans.turn.refusals.noteCall(call);
    this.hearCall(call.effect, { channel: "beforeTool", author: call.author });
    this.checkout.noteCall(call);
  }

  /** Judges a call that may write. One refusal covers every change of its reply, even one that was allowed while it came. */
  async admit(call: ToolCall, doubt: Doubt, signal: AbortSignal): Promise<ToolAnswer> {
    const { refusals } = this.plans.turn;
    const answer = refusals.of(call) ?? (await this.admission.admitChange(call, doubt, signal));
    if (!answer.allowed) refusals.add(call, answer);
    if (answer.allowed && (call.author === MAIN_AGENT || this.isSubagents)) this.progress.noteWork();
    if (!answer.allowed && answer.endTurn) this.progress.noteHalt();
    return refusals.of(call) ?? answer;
  }

  /** What has happened since this author was last told, if anything. */
  takeLatestNotices(author: string): Promise<string | undefined> {
    return this.notices.takeLatest(author, this.intents.current);
  }

  private takePlans(blocks: ValueOrProblem<Plan>[], { author = MAIN_AGENT }: Source): void {
    const relation = author === MAIN_AGENT ? "replaces" : "follows";
    for (const block of blocks) {
      if ("value" in block) this.admission.submitPlan(block.value, relation);
      else this.plans.turn.problem = block.problem;
      this.planHeard.notify();
    }
  }
}
