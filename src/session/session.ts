import type { TetherError } from "../core/errors.ts";
import type { Parsed } from "../core/json.ts";
import type { Verification } from "../gates/verification.ts";
import type { Plan } from "../intents/plan.ts";
import type { Continue, SessionEnding } from "../intents/verdict.ts";
import { Wakeup } from "../system/wakeup.ts";
import { Doorkeeper, type DoorkeeperParts } from "./admission/admission.ts";
import { whyNotRead } from "./admission/free-calls.ts";
import { PlanSightings, planPrintedBy } from "./admission/plan-sightings.ts";
import { Turn } from "./admission/turn-refusals.ts";
import { admitUserPlan } from "./admission/user-plan.ts";
import type { Work } from "./admission/open-intents.ts";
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
import { answerTo, FinishLine, type Standing } from "./gate-schedule.ts";
import type { Doubt } from "./shell/read-only.ts";
import { describeUnplannedCall } from "./user-messages.ts";

/** How long a change with no plan waits for one that may be on its way, in the same message. */
export const PLAN_PATIENCE_MS = 1500;

export interface SessionParts extends DoorkeeperParts {
  /** The id for the intent of the user's plan. One that exists already is taken over, with what it holds. */
  intentId?: string;
  /** A `stop` has let the turn end. */
  onTurnEnded?(lastMessage: string, gates: StopAnswer["gates"]): void;
}

/** The four checkpoints that every agent passes: `prompt`, `beforeTool`, `afterTool` and `stop`. */
export class Session {
  private readonly parts: SessionParts;
  private readonly finishLine: FinishLine;
  private readonly door: Doorkeeper;
  private readonly work: Work;
  private readonly planHeard = new Wakeup();
  private sightings = new PlanSightings();
  private openingNews = "";

  constructor(parts: SessionParts) {
    this.parts = parts;
    this.finishLine = new FinishLine(parts);
    this.door = new Doorkeeper(parts, this.finishLine);
    this.work = this.door.work;
  }

  /** The agent is drafting for the user's approval, so its plans claim nothing and it is not resumed. */
  get drafting(): boolean {
    return this.door.drafting;
  }

  set drafting(drafting: boolean) {
    this.door.drafting = drafting;
  }

  /** The gates that `stop` runs. */
  get verification(): Verification | undefined {
    return this.finishLine.verification;
  }

  set verification(verification: Verification | undefined) {
    this.finishLine.verification = verification;
  }

  get standing(): Standing {
    return this.finishLine.standing;
  }

  /** What the run should exit with in place of its command's own status. */
  get failure(): TetherError | undefined {
    const { unplannedCall } = this;
    return this.door.fatal ?? (unplannedCall?.writes ? neverPlanned(unplannedCall) : undefined);
  }

  get hasPlan(): boolean {
    return this.work.intent !== undefined;
  }

  /** The next change may well come with a plan, so a profile should let that message's text arrive first. */
  get expectsPlan(): boolean {
    return (
      this.door.turn.plan === "refused" || (this.door.turn.plan === "carried over" && !this.work.isOnUserPlan)
    );
  }

  /** Admits the user's own plan, whose claims then last until `close`. Throws unless it may start. */
  async start(plan: Plan, signal: AbortSignal = new AbortController().signal): Promise<Continue> {
    this.door.hasHadPlan = true;
    const { parts } = this;
    const { work, news } = this.door;
    const intent = work.takeUserPlan(plan, parts.intentId);
    if (parts.intentId) news.skip(await intent.takeOver(signal));
    const verdict = await admitUserPlan(intent, parts, { cwd: work.cwd, signal });
    if (parts.editsAreSeen) this.openingNews = (await news.take(verdict, MAIN_AGENT, intent)).text;
    return { ...verdict, handoffs: verdict.handoffs.filter((handoff) => !news.isStale(handoff)) };
  }

  moveTo(cwd: string): void {
    this.work.cwd = cwd;
  }

  /** Returns what to add to the user's prompt. A new task needs a plan of its own. */
  async prompt(text: string): Promise<string> {
    const memory = this.parts.memory();
    if (memory?.movesOn(text)) this.dropPlans();
    memory?.hear(text);
    const request = this.beginTurn();
    const notes = await memory?.recall(text, { worktree: await this.work.worktree() });
    return [notes, request].filter(Boolean).join("\n\n");
  }

  /** The part of `prompt` that does not depend on what the user said. */
  beginTurn(): string {
    this.door.turn = new Turn();
    this.sightings.beginTurn();
    this.work.beginTurn();
    this.finishLine.beginTurn();
    const context = this.work.isOnUserPlan ? this.openingNews : PLAN_REQUEST;
    this.openingNews = "";
    return context;
  }

  hear(message: AssistantText): void {
    this.takePlans(this.sightings.newIn(message), message);
  }

  /** For a profile that learns of a call by another channel than `beforeTool`, and perhaps sooner. */
  hearCall(effect: ToolEffect, source: Source): void {
    this.takePlans(this.sightings.newInCall(effect, source.channel), source);
  }

  /** For an agent whose calls ask side by side, so that a change may overtake the call that states its plan. */
  async awaitPlan(signal: AbortSignal): Promise<void> {
    if (!this.hasPlan && !this.door.turn.planProblem) await this.planHeard.next(PLAN_PATIENCE_MS, signal);
  }

  /** The user approved a plan that the agent wrote in its own format. */
  hearApproved(plan: Plan): void {
    this.door.adopt(plan, this.door.turn.plan === "stated" ? "leads" : "replaces");
  }

  runsFreely(effect: ToolEffect): boolean {
    return this.doubtAbout(effect) === undefined;
  }

  /** Resolves when the call may run or is refused. `signal` aborts if the agent stops waiting. */
  async beforeTool(call: ToolCall, signal: AbortSignal): Promise<ToolAnswer> {
    const { effect, author } = call;
    const fromSubagent = author !== MAIN_AGENT;
    if (effect.kind === "delegate" || fromSubagent) this.work.noteBackground("subagents");
    this.door.turn.noteCall(call);
    this.hearCall(effect, { channel: "beforeTool", fromSubagent });
    if (planPrintedBy(effect)) return { allowed: true, printsPlan: true };

    const doubt = this.doubtAbout(effect);
    const answer: ToolAnswer = doubt
      ? await this.admit(call, doubt, signal)
      : { allowed: true, tellAgent: await this.door.alertsFor(author) };
    if (answer.allowed && effect.kind === "shell") this.parts.memory()?.commandBegins(effect.command);
    return answer;
  }

  /** Every call of this author's reply has run. Returns what to tell it. */
  afterTool(author: string): Promise<string | undefined> {
    this.work.intent?.finishCalls(author);
    return this.door.alertsFor(author);
  }

  async stop({ lastMessage, background, alwaysVerify }: TurnEnd, signal: AbortSignal): Promise<StopAnswer> {
    this.work.noteBackground(background);
    this.hear({ text: lastMessage, channel: "stop" });
    let answer = await this.door.resumeAfterPlan(lastMessage, signal);
    if (answer.resumeWith || background !== "none") return answer;
    if (!answer.tellUser && !this.door.fatal && !this.drafting) {
      const when = alwaysVerify ? "always" : "after this turn's changes";
      const verdict = await this.finishLine.cross(this.work.intent, when, signal);
      if (verdict === "overtaken") return {};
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
    await this.finishLine.cross(this.work.intent, when, signal);
  }

  /** The turn is over, however it ended. */
  endTurn(): void {
    this.finishLine.endTurn();
    this.work.endTurn(this.parts.settings.idleReleaseMs);
  }

  /** The last background task has ended, in an agent that gives no `stop` after that. */
  endBackground(): void {
    this.work.noteBackground("none");
  }

  /** The agent has left this conversation, and its plans with it. */
  leaveConversation(): void {
    this.parts.memory()?.leaveConversation();
    this.sightings = new PlanSightings();
    this.dropPlans();
  }

  /** The command has exited. Resolves once what its calls wrote has been found. */
  async finishCalls(): Promise<void> {
    await this.work.intent?.finishAllCalls();
  }

  async close(ending: SessionEnding): Promise<void> {
    if (this.unplannedCall && !this.failure)
      this.parts.display.note(describeUnplannedCall(this.unplannedCall));
    await this.work.end(ending);
  }

  /** In place of `close`. An intent with changes stays, idle, for a later `start` with the same `intentId`. */
  awaitInput(): Promise<void> {
    return this.work.awaitInput();
  }

  /** Refuses every change from now on, and has the command ended. */
  fail(failure: TetherError): void {
    this.door.fail(failure);
  }

  /** A refusal that no plan ever followed, in a run where nobody saw it. */
  private get unplannedCall(): Doubt | undefined {
    return this.parts.headless && !this.door.hasHadPlan ? this.door.unplannedCall : undefined;
  }

  private takePlans(blocks: Parsed<Plan>[], { fromSubagent }: Source): void {
    for (const block of blocks) {
      if ("value" in block) this.door.adopt(block.value, fromSubagent ? "follows" : "replaces");
      else this.door.turn.planProblem = block.problem;
      this.planHeard.notify();
    }
  }

  private doubtAbout(effect: ToolEffect): Doubt | undefined {
    const isGate = effect.kind === "shell" && this.finishLine.isGate(effect.command);
    return isGate ? undefined : whyNotRead(effect, this.parts.settings);
  }

  private async admit(call: ToolCall, doubt: Doubt, signal: AbortSignal): Promise<ToolAnswer> {
    const { turn } = this.door;
    const answer = turn.refusalOf(call) ?? (await this.door.admitChange(call, doubt, signal));
    if (!answer.allowed) turn.refuse(call, answer);
    if (signal.aborted || (!answer.allowed && answer.endTurn)) this.endTurn();
    return turn.refusalOf(call) ?? answer;
  }

  private dropPlans(): void {
    this.door.turn = new Turn();
    this.finishLine.endTurn();
    this.work.dropPlans();
  }
}
