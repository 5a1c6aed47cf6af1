import type { TetherError } from "../core/errors.ts";
import type { ValueOrProblem } from "../core/json.ts";
import type { Verification } from "../gates/verification.ts";
import type { Plan } from "../intents/plan.ts";
import type { Continue, SessionEnding } from "../intents/verdict.ts";
import { WorktreeFinder } from "../system/git/worktree-finder.ts";
import { Wakeup } from "../system/wakeup.ts";
import { Admission } from "./admission/admission.ts";
import { whyNotRead } from "./admission/free-calls.ts";
import { Notices } from "./admission/notices.ts";
import { OpenIntents } from "./admission/open-intents.ts";
import type { AdmissionParts } from "./admission/parts.ts";
import { PlanSightings, planPrintedBy, quotesPlan } from "./admission/plan-sightings.ts";
import { Plans } from "./admission/plans.ts";
import { admitUserPlan } from "./admission/user-plan.ts";
import { PLAN_REQUEST } from "./agent-messages.ts";
import {
  type AssistantText,
  MAIN_AGENT,
  type Source,
  type StopAnswer,
  type ToolAnswer,
  type ToolCall,
  type ToolEffect,
  type TurnEnd,
} from "./checkpoints.ts";
import { neverPlanned } from "./failures.ts";
import { answerTo, GateSchedule, type GateStatus } from "./gate-schedule.ts";
import type { Doubt } from "./shell/read-only.ts";
import { describeUnplannedCall } from "./user-messages.ts";

/** How long a change with no plan waits for one that may be on its way, in the same message. */
export const PLAN_PATIENCE_MS = 1500;

export interface SessionParts extends AdmissionParts {
  /** The id for the intent of the user's plan. One that exists already is taken over, with what it holds. */
  intentId?: string;
  /** A `stop` has let the turn end. */
  onTurnEnded?(lastMessage: string, gates: StopAnswer["gates"]): void;
}

/** The four checkpoints that every agent passes: `prompt`, `beforeTool`, `afterTool` and `stop`. */
export class Session {
  private readonly parts: SessionParts;
  private readonly plans = new Plans();
  private readonly intents: OpenIntents;
  private readonly notices: Notices;
  private readonly gates: GateSchedule;
  private readonly admission: Admission;
  private readonly planHeard = new Wakeup();
  private sightings = new PlanSightings();
  /** What the verdict on the user's plan had to say, until the first prompt can carry it. */
  private openingNotices = "";

  constructor(parts: SessionParts) {
    this.parts = parts;
    this.intents = new OpenIntents(parts);
    this.notices = new Notices(parts);
    this.gates = new GateSchedule(parts);
    const { plans, intents, notices, gates } = this;
    this.admission = new Admission(parts, { plans, intents, notices, gates });
  }

  /** The agent is drafting for the user's approval, so its plans claim nothing and it is not resumed. */
  get drafting(): boolean {
    return this.plans.drafting;
  }

  set drafting(drafting: boolean) {
    this.plans.drafting = drafting;
  }

  /** The gates that `stop` runs. */
  get verification(): Verification | undefined {
    return this.gates.verification;
  }

  set verification(verification: Verification | undefined) {
    this.gates.verification = verification;
  }

  get gateStatus(): GateStatus {
    return this.gates.status;
  }

  /** What the run should exit with in place of its command's own status. */
  get failure(): TetherError | undefined {
    const { unplannedCall } = this;
    return this.admission.failure ?? (unplannedCall?.writes ? neverPlanned(unplannedCall) : undefined);
  }

  get hasPlan(): boolean {
    return this.intents.current !== undefined;
  }

  /** The next change may well come with a plan, so a profile should let that message's text arrive first. */
  get expectsPlan(): boolean {
    return this.plans.expectsPlan;
  }

  /** Admits the user's own plan, whose claims then last until `close`. Throws unless it may start. */
  async start(plan: Plan, signal: AbortSignal = new AbortController().signal): Promise<Continue> {
    const { parts, intents, notices } = this;
    this.plans.takeUserPlan(plan);
    const intent = intents.openForUser(plan, parts.intentId);
    if (parts.intentId) notices.skip(await intent.takeOver(signal));
    const verdict = await admitUserPlan(intent, parts, { cwd: intents.cwd, signal });
    if (parts.editsAreSeen) this.openingNotices = (await notices.take(verdict, MAIN_AGENT, intent)).text;
    return { ...verdict, handoffs: verdict.handoffs.filter((handoff) => !notices.wasToldEarlier(handoff)) };
  }

  moveTo(cwd: string): void {
    this.intents.cwd = cwd;
  }

  /** Returns what to add to the user's prompt. A new task needs a plan of its own. */
  async prompt(text: string): Promise<string> {
    const memory = this.parts.memory();
    if (memory?.movesOn(text)) this.dropPlans();
    memory?.hear(text);
    const request = this.beginTurn();
    // An agent can move to another worktree of the clone while it runs.
    const worktrees = new WorktreeFinder(this.parts.workspace);
    const notes = await memory?.recall(text, { worktree: await worktrees.around(this.intents.cwd) });
    return [notes, request].filter(Boolean).join("\n\n");
  }

  /** The part of `prompt` that does not depend on what the user said. */
  beginTurn(): string {
    this.sightings.beginTurn();
    this.admission.beginTurn();
    this.gates.beginTurn();
    const context = this.plans.isOnUserPlan ? this.openingNotices : PLAN_REQUEST;
    this.openingNotices = "";
    return context;
  }

  hear(message: AssistantText): void {
    this.takePlans(this.sightings.newIn(message), message);
  }

  /**
   * Takes any plan in a call. A profile may learn of the call by another channel than `beforeTool`, and
   * sooner.
   */
  hearCall(effect: ToolEffect, source: Source): void {
    this.takePlans(this.sightings.newInCall(effect, source.channel), source);
  }

  /** Waits a moment for a plan. Where calls ask side by side, a change may overtake the call that states it. */
  async awaitPlan(signal: AbortSignal): Promise<void> {
    if (!this.hasPlan && !this.plans.turn.problem) await this.planHeard.next(PLAN_PATIENCE_MS, signal);
  }

  /** The user approved a plan that the agent wrote in its own format. */
  hearApproved(plan: Plan): void {
    this.admission.submitPlan(plan, this.plans.turn.stage === "stated" ? "leads" : "replaces");
  }

  runsFreely(effect: ToolEffect): boolean {
    return this.doubtAbout(effect) === undefined;
  }

  /** Resolves when the call may run or is refused. `signal` aborts if the agent stops waiting. */
  async beforeTool(call: ToolCall, signal: AbortSignal): Promise<ToolAnswer> {
    const { effect, author } = call;
    const fromSubagent = author !== MAIN_AGENT;
    if (effect.kind === "delegate" || fromSubagent) this.intents.noteBackground("subagents");
    this.plans.turn.refusals.noteCall(call);
    this.hearCall(effect, { channel: "beforeTool", fromSubagent });
    if (planPrintedBy(effect)) return { allowed: true, printsPlan: true };
    if (quotesPlan(effect)) this.plans.turn.wasMisplaced = true;

    const doubt = this.doubtAbout(effect);
    const answer: ToolAnswer = doubt
      ? await this.admit(call, doubt, signal)
      : { allowed: true, tellAgent: await this.notices.takeLatest(author, this.intents.current) };
    if (answer.allowed && effect.kind === "shell") this.parts.memory()?.commandBegins(effect.command);
    return answer;
  }

  /** Every call of this author's reply has run. Returns what to tell it. */
  afterTool(author: string): Promise<string | undefined> {
    this.intents.current?.finishCalls(author);
    return this.notices.takeLatest(author, this.intents.current);
  }

  async stop({ lastMessage, background, alwaysVerify }: TurnEnd, signal: AbortSignal): Promise<StopAnswer> {
    this.intents.noteBackground(background);
    this.hear({ text: lastMessage, channel: "stop" });
    let answer = await this.admission.resumeAfterPlan(lastMessage, signal);
    if (answer.resumeWith || background !== "none") return answer;
    if (!answer.tellUser && !this.admission.failure && !this.drafting) {
      const when = alwaysVerify ? "always" : "after this turn's changes";
      const verdict = await this.gates.runIfDue(this.intents.current, when, signal);
      if (verdict === "superseded") return {};
      answer = answerTo(verdict);
    }
    if (answer.resumeWith) return answer;
    if (!signal.aborted) this.parts.onTurnEnded?.(lastMessage, answer.gates);
    this.endTurn();
    return answer;
  }

  /** The command has exited. Runs the gates on what no `stop` has verified, or on whatever is there. */
  async verifyAtExit(signal: AbortSignal): Promise<void> {
    const when = this.parts.editsAreSeen ? "after any unverified change" : "always";
    await this.gates.runIfDue(this.intents.current, when, signal);
  }

  /** The turn is over, however it ended. */
  endTurn(): void {
    this.gates.endTurn();
    this.admission.endTurn();
  }

  /** The last background task has ended, in an agent that gives no `stop` after that. */
  endBackground(): void {
    this.intents.noteBackground("none");
  }

  /** The agent has left this conversation, and its plans with it. */
  leaveConversation(): void {
    this.parts.memory()?.leaveConversation();
    this.sightings = new PlanSightings();
    this.dropPlans();
  }

  /** The command has exited. Resolves once what its calls wrote has been found. */
  async finishCalls(): Promise<void> {
    await this.intents.current?.finishAllCalls();
  }

  async close(ending: SessionEnding): Promise<void> {
    if (this.unplannedCall && !this.failure)
      this.parts.display.note(describeUnplannedCall(this.unplannedCall));
    await this.admission.end(ending);
  }

  /**
   * Closes a session that will be continued. An intent with changes stays, idle, for a later `start` with
   * the same `intentId`.
   */
  awaitInput(): Promise<void> {
    return this.admission.awaitInput();
  }

  /** Refuses every change from now on, and has the command ended. */
  fail(failure: TetherError): void {
    this.admission.fail(failure);
  }

  /** A refusal that no plan ever followed, in a run where nobody saw it. */
  private get unplannedCall(): Doubt | undefined {
    return this.parts.headless ? this.plans.unplannedCall : undefined;
  }

  private takePlans(blocks: ValueOrProblem<Plan>[], { fromSubagent }: Source): void {
    for (const block of blocks) {
      if ("value" in block) this.admission.submitPlan(block.value, fromSubagent ? "follows" : "replaces");
      else this.plans.turn.problem = block.problem;
      this.planHeard.notify();
    }
  }

  private doubtAbout(effect: ToolEffect): Doubt | undefined {
    const isGate = effect.kind === "shell" && this.gates.isGate(effect.command);
    return isGate ? undefined : whyNotRead(effect, this.parts.settings);
  }

  /** One refusal covers every change of its reply, even one that was allowed while it came. */
  private async admit(call: ToolCall, doubt: Doubt, signal: AbortSignal): Promise<ToolAnswer> {
    const { refusals } = this.plans.turn;
    const answer = refusals.of(call) ?? (await this.admission.admitChange(call, doubt, signal));
    if (!answer.allowed) refusals.add(call, answer);
    if (signal.aborted || (!answer.allowed && answer.endTurn)) this.endTurn();
    return refusals.of(call) ?? answer;
  }

  private dropPlans(): void {
    this.gates.endTurn();
    this.admission.dropPlans();
  }
}
