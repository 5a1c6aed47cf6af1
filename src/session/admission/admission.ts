// Asks the master about a session's plans and changes, waits for its verdict, and makes that the agent's answer.
import { ExitCode, TetherError } from "../../core/errors.ts";
import { explainFault } from "../../core/faults.ts";
import { unique } from "../../core/text.ts";
import type { Pause } from "../../intents/pause.ts";
import type { Plan } from "../../intents/plan.ts";
import type { Continue, Refusal, SessionEnding } from "../../intents/verdict.ts";
import * as say from "../agent-messages.ts";
import type { SharedCheckout } from "../checkout/shared-checkout.ts";
import {
  type AlteredCall,
  type CallRefusal,
  MAIN_AGENT,
  type StopAnswer,
  type ToolAnswer,
  type ToolCall,
  type ToolEffect,
} from "../checkpoints.ts";
import { gaveUp, neverPlanned } from "../failures.ts";
import type { GateSchedule } from "../gate-schedule.ts";
import type { Doubt } from "../shell/read-only.ts";
import { askToResolve, conflictsLeft } from "../sync-messages.ts";
import { describeRefusedDiscard, describeUnclaimedWrites } from "../user-messages.ts";
import { findUncheckedWrites } from "./altered-calls.ts";
import { GuardedCall } from "./guarded-call.ts";
import type { IntentClient, VerdictRequest } from "./intent-client.ts";
import type { Notices } from "./notices.ts";
import type { OpenIntents } from "./open-intents.ts";
import type { AdmissionParts } from "./parts.ts";
import type { PlanList, PlanRelation, Plans } from "./plans.ts";

/** With the conflict setting `replan`, an agent that has been asked for this many other plans waits after all. */
const MAX_REPLANS = 2;
const MAX_RESOLUTION_DEMANDS = 3;

/** How a wait for a verdict ended. Only `continue` lets anything through. */
type WaitResult =
  | { kind: "continue"; verdict: Continue }
  | { kind: "refusal"; verdict: Refusal }
  /** The plan that it waited under was replaced, dropped or refused meanwhile. */
  | { kind: "plan lost"; answer: CallRefusal }
  /** The master is out of reach, the hold has timed out, or the run has failed. */
  | { kind: "failure"; failure: TetherError }
  /** The agent has stopped waiting, or the session has left the intent. */
  | { kind: "abandoned" };

interface Collaborators {
  plans: Plans;
  intents: OpenIntents;
  notices: Notices;
  gates: GateSchedule;
  checkout: SharedCheckout;
}

export class Admission {
  /** Why the run cannot go on. Once it is set, every change is refused. */
  failure: TetherError | undefined;

  private readonly parts: AdmissionParts;
  private readonly plans: Plans;
  private readonly intents: OpenIntents;
  private readonly notices: Notices;
  private readonly gates: GateSchedule;
  private readonly checkout: SharedCheckout;
  /** Aborts the wait of a plan that was submitted ahead of its calls. */
  private earlySubmission = new AbortController();
  /** Aborts the waits under the current plan when they lose it. The reason is their answer. */
  private planLost = new AbortController();
  private waitCount = 0;
  private readonly allowed = new WeakMap<ToolEffect, GuardedCall>();
  /** Resolves when every request so far has had its answer. */
  private lastVerdicts: Promise<unknown> = Promise.resolve();

  constructor(parts: AdmissionParts, { plans, intents, notices, gates, checkout }: Collaborators) {
    this.parts = parts;
    this.plans = plans;
    this.intents = intents;
    this.notices = notices;
    this.gates = gates;
    this.checkout = checkout;
  }

  /** Resolves when a call that may write can run, or is refused. `doubt` is why it is not taken for a read. */
  async admitChange({ effect, author }: ToolCall, doubt: Doubt, signal: AbortSignal): Promise<ToolAnswer> {
    const { turn } = this.plans;
    const intent = this.intents.current;
    if (this.failure) return this.halt(this.failure);
    if (!intent || turn.problem) {
      const tellAgent = this.plans.demandPlan(author, doubt);
      const isLastStrike = turn.refusals.strike(author);
      return isLastStrike ? { ...this.halt(neverPlanned(doubt)), tellAgent } : { allowed: false, tellAgent };
    }

    const call = new GuardedCall(effect, author, this.parts.scratchFolder);
    const result = await this.wait(intent, call, signal);
    if (call.objection) return { allowed: false, tellAgent: `This call was not run. ${call.objection}` };
    if (result.kind !== "continue") return this.refusalFor(result, intent, author);
    const { text, filesChanged } = await this.notices.take(result.verdict, author, intent);
    if (filesChanged) {
      call.reserve();
      return { allowed: false, tellAgent: `${text}\n${say.RETRY_AFTER_HANDOFF}` };
    }
    const refusal = await this.checkGitUse({ effect, author }, intent);
    if (refusal) {
      call.reserve();
      return { ...refusal, tellAgent: `${text}\n${refusal.tellAgent}`.trim() };
    }
    try {
      await intent.begin(call, result.verdict);
    } catch (error) {
      return this.halt(failureOf(error));
    }
    this.allowed.set(effect, call);
    turn.noteAllowedChange(author);
    this.gates.noteAllowedCall(intent);
    return { allowed: true, tellAgent: text || undefined };
  }

  /** Claims what an altered call really wrote. It is too late to hold it, so it is compared as a command's writes are. */
  async claimAltered(altered: AlteredCall, signal: AbortSignal): Promise<void> {
    const judged = this.allowed.get(altered.asked);
    // The tree is compared around an allowed command, whichever it turns out to be.
    if (judged?.unseenIn.length) return;
    const writes = await findUncheckedWrites(altered, (file) => judged?.contentBefore(file), this.parts);
    judged?.giveUp();
    if (writes.length === 0) return;
    this.gates.noteChange();

    // The call may have passed as a read, so the plan may have yet to be admitted.
    const call = new GuardedCall({ kind: "edit", edits: [] }, altered.author, this.parts.scratchFolder);
    call.addUnchecked(writes);
    const intent = this.intents.current;
    const result = intent && (await this.wait(intent, call, signal));
    if (intent && result?.kind === "continue") await intent.begin(call, result.verdict);
    else this.parts.display.note(describeUnclaimedWrites(writes.map(({ path }) => path)));
  }

  /** Sends the agent back to any conflict that a sync left it. If it will not resolve one, the user is told. */
  demandResolution(sentBack: string[] = []): StopAnswer | undefined {
    const files = unique([...(this.intents.current?.unresolvedConflicts() ?? []), ...sentBack]);
    if (this.failure || files.length === 0) return undefined;
    if (this.plans.turn.askedToResolve++ < MAX_RESOLUTION_DEMANDS) return { resumeWith: askToResolve(files) };
    return { tellUser: this.halt(conflictsLeft(files)).endTurn };
  }

  /** If the agent has stopped on a plan, waits for the verdict on it, and sends the agent back to work. */
  async resumeAfterPlan(lastMessage: string, signal: AbortSignal): Promise<StopAnswer> {
    const { turn } = this.plans;
    const intent = this.intents.current;
    if (this.failure || this.plans.drafting) return {};
    const demand = this.plans.demandJsonAtStop();
    if (demand) return { resumeWith: demand };
    if (!intent || !this.plans.endsOnPlan(lastMessage)) return {};

    const result = await this.wait(intent, undefined, signal);
    if (result.kind !== "continue") {
      const { endTurn, tellAgent } = await this.refusalFor(result, intent, MAIN_AGENT);
      if (signal.aborted) return {};
      return endTurn ? { tellUser: endTurn } : { resumeWith: tellAgent };
    }
    if (signal.aborted) return {};
    turn.wasResumed = true;
    const { text } = await this.notices.take(result.verdict, MAIN_AGENT, intent);
    return { resumeWith: `${text}\n${say.GO_AHEAD}`.trim() };
  }

  /** Takes a plan of the agent's, and queues it at once. The verdict is asked for again when it is needed. */
  submitPlan(plan: Plan, relation: PlanRelation): void {
    const { current, subagentsAreRunning } = this.intents;
    const hasReplaced = this.plans.state(plan, relation, { claimed: current?.plans, subagentsAreRunning });
    this.followPlans();
    if (hasReplaced) this.refuseWaits({ allowed: false, tellAgent: say.PLAN_REPLACED });
    if (this.plans.drafting || this.failure) return;
    this.earlySubmission.abort();
    this.earlySubmission = new AbortController();
    if (this.intents.current)
      void this.ask(this.intents.current, { isEarly: true, signal: this.earlySubmission.signal });
  }

  /** Takes a parent's plans. They are submitted only with a change, so a subagent that reads claims nothing. */
  borrowPlans(plans: PlanList | undefined): void {
    this.plans.borrowed ??= plans;
    this.followPlans();
  }

  /** A subagent has ended, and so has its intent. If it is sent back to work, its next change resumes that. */
  async finishWork(): Promise<void> {
    this.earlySubmission.abort();
    this.refuseWaits({ allowed: false, tellAgent: say.CANNOT_PROCEED });
    this.plans.borrowed = undefined;
    this.plans.beginTurn();
    // A request that is on its way would open the intent again.
    await this.lastVerdicts;
    await this.intents.current?.end("finished");
  }

  dropPlans(): void {
    this.plans.drop();
    this.refuseWaits({ allowed: false, tellAgent: say.PLAN_DROPPED });
    this.followPlans();
  }

  beginTurn(wasPaused: boolean): void {
    // A call that the user turned down ends with no word from the agent.
    this.intents.current?.finishCalls(MAIN_AGENT);
    this.plans.beginTurn(wasPaused && Boolean(this.intents.current?.writesFound));
    this.followPlans();
    this.intents.current?.carryOn();
  }

  /** Reports that the intent is idle or paused, unless a call still waits, as a subagent's may. */
  endTurn(pause: Pause | null): void {
    if (this.waitCount > 0) return;
    this.earlySubmission.abort();
    const intent = this.intents.current;
    const { idleReleaseMs, pauseReleaseMs } = this.parts.settings;
    if (this.plans.isOnUserPlan) {
      intent?.cancel();
      if (pause) intent?.pause(pause);
    } else intent?.idle(pause ? pauseReleaseMs : idleReleaseMs, pause);
  }

  end(ending: SessionEnding): Promise<void> {
    this.earlySubmission.abort();
    return this.intents.end(ending);
  }

  awaitInput(): Promise<void> {
    this.earlySubmission.abort();
    return this.intents.awaitInput();
  }

  fail(failure: TetherError): void {
    if (this.failure) return;
    this.failure = failure;
    this.parts.onFailure(failure);
  }

  /** Waits for a verdict under the current plan. One on a later plan must not let this call through. */
  private async wait(
    intent: IntentClient,
    call: GuardedCall | undefined,
    signal: AbortSignal,
  ): Promise<WaitResult> {
    const planLost = this.planLost.signal;
    this.waitCount++;
    try {
      const result = await this.ask(intent, { call, signal: AbortSignal.any([signal, planLost]) });
      if (this.failure) return { kind: "failure", failure: this.failure };
      if (planLost.aborted) return { kind: "plan lost", answer: planLost.reason as CallRefusal };
      return result.kind === "failure" || intent === this.intents.current ? result : { kind: "abandoned" };
    } finally {
      this.waitCount--;
    }
  }

  /** Asks the master, as the conflict setting has it. A hold that is given up on fails the run. */
  private async ask(intent: IntentClient, request: Omit<VerdictRequest, "mayWait">): Promise<WaitResult> {
    const { onConflict } = this.parts.settings;
    const mayWait =
      onConflict === "wait" || (onConflict === "replan" && this.plans.turn.replans >= MAX_REPLANS);
    try {
      const asked = intent.verdict({ ...request, mayWait });
      this.lastVerdicts = Promise.allSettled([this.lastVerdicts, asked]).then(() => {});
      const verdict = await asked;
      if (!verdict) return { kind: "abandoned" };
      if (verdict.verdict === "continue") return { kind: "continue", verdict };
      if (verdict.cause !== "removed" && onConflict === "fail") throw gaveUp(verdict);
      return { kind: "refusal", verdict };
    } catch (error) {
      this.parts.log.warn({ err: error }, "no verdict");
      const failure = failureOf(error);
      if (failure.exitCode === ExitCode.held) this.fail(failure);
      return { kind: "failure", failure };
    }
  }

  /** Refuses a call that would commit others' work, or on a switched branch. Either can come about during a hold. */
  private async checkGitUse(
    call: Omit<ToolCall, "reply">,
    intent: IntentClient,
  ): Promise<CallRefusal | undefined> {
    try {
      const objection = await this.checkout.objectionTo(call, intent);
      if (objection) this.parts.display.note(objection.tellUser);
      return objection && { allowed: false, tellAgent: objection.tellAgent };
    } catch (error) {
      return this.halt(failureOf(error));
    }
  }

  private async refusalFor(
    result: Exclude<WaitResult, { kind: "continue" }>,
    intent: IntentClient,
    author: string,
  ): Promise<CallRefusal> {
    if (result.kind === "failure") return this.halt(result.failure);
    if (result.kind === "plan lost") return result.answer;
    if (result.kind === "abandoned") return { allowed: false, tellAgent: say.CANNOT_PROCEED };

    const { turn } = this.plans;
    const { verdict } = result;
    if (verdict.cause === "discard") {
      // Only this call is at fault, so its plan is asked about again as it is.
      intent.propose(intent.plans, this.intents.cwd);
      this.parts.display.note(describeRefusedDiscard(verdict.conflicts));
      return { allowed: false, tellAgent: say.refuseDiscard(verdict.conflicts) };
    }
    const handoff = verdict.handoffs && (await this.notices.take(verdict, author, intent));
    const answer: CallRefusal = turn.noteRefusal(verdict, author)
      ? this.halt(gaveUp(verdict))
      : { allowed: false, tellAgent: say.askForAnotherPlan(verdict, this.plans.isOnUserPlan, handoff?.text) };
    // Every call that waits now gets this refusal, and the next one gets a fresh verdict.
    this.earlySubmission.abort();
    this.refuseWaits(answer);
    this.intents.current?.propose(this.intents.current.plans, this.intents.cwd);
    return answer;
  }

  /** A refusal that ends the turn. With nobody there to try again, it ends the run. */
  private halt(why: TetherError): CallRefusal {
    if (this.parts.headless) this.fail(why);
    return { allowed: false, tellAgent: say.CANNOT_PROCEED, endTurn: `tether: ${why.message}` };
  }

  private refuseWaits(answer: CallRefusal): void {
    this.planLost.abort(answer);
    this.planLost = new AbortController();
  }

  private followPlans(): void {
    const { current } = this.plans;
    if (!current) this.earlySubmission.abort();
    this.intents.follow(current);
  }
}

function failureOf(error: unknown): TetherError {
  return error instanceof TetherError
    ? error
    : (explainFault(error) ?? new TetherError(`no verdict: ${error}`));
}
