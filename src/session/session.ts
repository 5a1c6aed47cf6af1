import { ExitCode, TetherError } from "../core/errors.ts";
import { changesNothing, type Plan } from "../core/plan.ts";
import { findPlans } from "../core/sentinels.ts";
import { isReadOnlyCommand } from "../core/shell/read-only.ts";
import type { Continue, Handoff, Refusal } from "../core/verdict.ts";
import type { Verification } from "../gates/verification.ts";
import * as say from "./agent-messages.ts";
import {
  type AssistantText,
  MAIN_AGENT,
  type Refused,
  type StopAnswer,
  type ToolAnswer,
  type ToolCall,
  type ToolEffect,
  type TurnEnd,
} from "./checkpoints.ts";
import { gaveUp, neverPlanned } from "./failures.ts";
import { answerTo, FinishLine, type Standing } from "./finish-line.ts";
import { GuardedCall } from "./guarded-call.ts";
import { NewsDesk } from "./news.ts";
import type { IntentParts, SessionIntent } from "./session-intent.ts";
import type { Relation } from "./standing-plans.ts";
import { Turn } from "./turn.ts";
import { admitUserPlan } from "./user-plan.ts";
import { type Outcome, Work } from "./work.ts";

const MAX_REPLANS = 2;

export interface SessionParts extends IntentParts {
  headless: boolean;
  /** The id for the intent of the user's plan. One that exists already is taken over, with what it holds. */
  intentId?: string;
  /** A `stop` has let the turn end. */
  onTurnEnded?(lastMessage: string): void;
  /** The run cannot go on, and its command has to be ended. */
  onFailure(failure: TetherError): void;
}

/** The four checkpoints that every agent passes: `prompt`, `beforeTool`, `afterTool` and `stop`. */
export class Session {
  /** The agent is drafting for the user's approval, so its plans claim nothing and it is not resumed. */
  drafting = false;

  private readonly parts: SessionParts;
  private readonly work: Work;
  private readonly news = new NewsDesk();
  private readonly finishLine: FinishLine;
  private turn = new Turn();
  private openingNews = "";
  private planRecord: "not needed" | "demanded" | "given" = "not needed";
  private fatal: TetherError | undefined;

  constructor(parts: SessionParts) {
    this.parts = parts;
    this.work = new Work(parts, (...question) => this.askMaster(...question));
    this.finishLine = new FinishLine(parts);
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
    return this.fatal ?? (this.parts.headless && this.planRecord === "demanded" ? neverPlanned() : undefined);
  }

  get hasPlan(): boolean {
    return this.work.intent !== undefined;
  }

  /** The next change may well come with a plan, so a profile should let that message's text arrive first. */
  get expectsPlan(): boolean {
    return this.turn.plan === "refused" || (this.turn.plan === "carried over" && !this.work.isOnUserPlan);
  }

  /** Admits the user's own plan, whose claims then last until `close`. Throws unless it may start. */
  async start(plan: Plan, signal: AbortSignal = new AbortController().signal): Promise<Continue> {
    this.planRecord = "given";
    const { work, news, parts } = this;
    const intent = work.takeUserPlan(plan, parts.intentId);
    if (parts.intentId) news.skip(await intent.takeOver(signal));
    const verdict = await admitUserPlan(intent, parts, { cwd: work.cwd, signal });
    if (parts.editsAreSeen) this.openingNews = (await news.take(verdict, MAIN_AGENT, intent)).text;
    return { ...verdict, handoffs: verdict.handoffs.filter((handoff) => !news.isStale(handoff)) };
  }

  moveTo(cwd: string): void {
    this.work.cwd = cwd;
  }

  /** Returns what to add to the user's prompt. */
  prompt(): string {
    this.turn = new Turn();
    this.work.beginTurn();
    this.finishLine.beginTurn();
    const context = this.work.isOnUserPlan ? this.openingNews : say.PLAN_REQUEST;
    this.openingNews = "";
    return context;
  }

  hear(message: AssistantText): void {
    for (const block of this.turn.sightings.newIn(message)) {
      if ("value" in block) this.adopt(block.value, message.fromSubagent ? "follows" : "replaces");
      else this.turn.planProblem = block.problem;
    }
  }

  /** The user approved a plan that the agent wrote in its own format. */
  hearApproved(plan: Plan): void {
    this.adopt(plan, this.turn.plan === "stated" ? "leads" : "replaces");
  }

  runsFreely(effect: ToolEffect): boolean {
    if (effect.kind !== "shell") return effect.kind === "none" || effect.kind === "delegate";
    const { command } = effect;
    return this.finishLine.isGate(command) || isReadOnlyCommand(command, this.parts.settings.safeCommands);
  }

  /** Resolves when the call may run or is refused. `signal` aborts if the agent stops waiting. */
  async beforeTool(call: ToolCall, signal: AbortSignal): Promise<ToolAnswer> {
    if (call.effect.kind === "delegate" || call.author !== MAIN_AGENT) this.work.noteBackground("subagents");
    if (this.runsFreely(call.effect)) return { allowed: true, tellAgent: await this.alertsFor(call.author) };
    const { refusals } = this.turn;
    const reply = `${call.author} ${call.reply}`;
    const answer = refusals.get(reply) ?? (await this.admitChange(call, signal));
    if (!answer.allowed) refusals.set(reply, answer);
    if (signal.aborted || (!answer.allowed && answer.endTurn)) this.endTurn();
    return refusals.get(reply) ?? answer;
  }

  /** Every call of this author's reply has run. Returns what to tell it. */
  afterTool(author: string): Promise<string | undefined> {
    this.work.intent?.finishCalls(author);
    return this.alertsFor(author);
  }

  async stop({ lastMessage, background, alwaysVerify }: TurnEnd, signal: AbortSignal): Promise<StopAnswer> {
    this.work.noteBackground(background);
    this.hear({ text: lastMessage, channel: "stop" });
    let answer = await this.resumeAfterPlan(lastMessage, signal);
    if (answer.resumeWith || background !== "none") return answer;
    if (!answer.tellUser && !this.fatal && !this.drafting) {
      const when = alwaysVerify ? "always" : "after this turn's changes";
      const verdict = await this.finishLine.cross(this.work.intent, when, signal);
      if (verdict === "overtaken") return {};
      answer = answerTo(verdict);
    }
    if (answer.resumeWith) return answer;
    if (!signal.aborted) this.parts.onTurnEnded?.(lastMessage);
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
    this.turn = new Turn();
    this.finishLine.endTurn();
    this.work.leaveConversation();
  }

  async close(ending: Handoff["ending"]): Promise<void> {
    await this.work.end(ending);
  }

  /** In place of `close`. An intent with changes stays, idle, for a later `start` with the same `intentId`. */
  awaitInput(): Promise<void> {
    return this.work.awaitInput();
  }

  /** Refuses every change from now on, and has the command ended. */
  fail(failure: TetherError): void {
    if (this.fatal) return;
    this.fatal = failure;
    this.parts.onFailure(failure);
  }

  private adopt(plan: Plan, relation: Relation): void {
    const { turn, work } = this;
    // Subagents still rest on the earlier plans, unless those have just been refused.
    const unlessRefused = relation === "replaces" && work.background === "subagents" ? "leads" : relation;
    const isNew = work.takePlan(plan, turn.plan === "refused" ? "replaces" : unlessRefused);
    this.planRecord = "given";
    if (isNew) turn.strikes.clear();
    if (isNew || turn.plan !== "under way") turn.plan = "stated";
    turn.planProblem = undefined;
    if (!this.drafting && !this.fatal) work.submitEarly();
  }

  private async admitChange({ effect, author }: ToolCall, signal: AbortSignal): Promise<ToolAnswer> {
    const { turn } = this;
    const { intent } = this.work;
    if (this.fatal) return this.halt(this.fatal);
    if (!intent || turn.planProblem) return this.demandPlan(author);

    const call = new GuardedCall(effect, author, this.parts.scratchFolder);
    const verdict = await this.awaitContinue(intent, { author, call }, signal);
    if ("allowed" in verdict) return verdict;
    const news = await this.news.take(verdict, author, intent);
    if (news.filesChanged) {
      call.reserve();
      return { allowed: false, tellAgent: `${news.text}\n${say.RETRY_AFTER_HANDOFF}` };
    }
    turn.beginChange(author);
    this.finishLine.noteAllowedCall(intent);
    await intent.begin(call, verdict);
    return { allowed: true, tellAgent: news.text || undefined };
  }

  private async alertsFor(author: string): Promise<string | undefined> {
    const { intent } = this.work;
    if (!intent) return undefined;
    const { text } = await this.news.take({ alerts: await intent.latestAlerts() }, author, intent);
    return text || undefined;
  }

  private async resumeAfterPlan(lastMessage: string, signal: AbortSignal): Promise<StopAnswer> {
    const { turn } = this;
    const { intent } = this.work;
    if (this.fatal || this.drafting) return {};
    if (turn.planProblem && !turn.askedForPlanJson) return { resumeWith: this.requestPlan() };
    const endsOnPlan = findPlans(lastMessage).some(
      (block) => "value" in block && !changesNothing(block.value),
    );
    if (!intent || !endsOnPlan || turn.plan !== "stated" || turn.resumed) return {};

    const verdict = await this.awaitContinue(intent, { author: MAIN_AGENT }, signal);
    if (signal.aborted) return {};
    if ("allowed" in verdict)
      return verdict.endTurn ? { tellUser: verdict.endTurn } : { resumeWith: verdict.tellAgent };
    turn.resumed = true;
    const news = await this.news.take(verdict, MAIN_AGENT, intent);
    return { resumeWith: `${news.text}\n${say.GO_AHEAD}`.trim() };
  }

  private async awaitContinue(
    intent: SessionIntent,
    { author, call }: { author: string; call?: GuardedCall },
    signal: AbortSignal,
  ): Promise<Continue | Refused> {
    const outcome = await this.work.waitFor(intent, call, signal);
    if (this.fatal) return this.halt(this.fatal);
    if (outcome instanceof TetherError) return this.halt(outcome);
    if (outcome && "allowed" in outcome) return outcome;
    if (!outcome || intent !== this.work.intent) return { allowed: false, tellAgent: say.CANNOT_PROCEED };
    return outcome.verdict === "refuse" ? this.passOnRefusal(intent, outcome, author) : outcome;
  }

  private async askMaster(
    intent: SessionIntent,
    call: GuardedCall | undefined,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { onConflict } = this.parts.settings;
    const mayWait = onConflict === "wait" || (onConflict === "replan" && this.turn.replans >= MAX_REPLANS);
    try {
      const verdict = await intent.verdict({ mayWait, call, signal });
      if (verdict?.verdict === "refuse" && verdict.cause !== "removed" && onConflict === "fail")
        throw gaveUp(verdict);
      return verdict;
    } catch (error) {
      this.parts.log.warn({ err: error }, "no verdict");
      const failure = error instanceof TetherError ? error : new TetherError(`no verdict: ${error}`);
      if (failure.exitCode === ExitCode.held) this.fail(failure);
      return failure;
    }
  }

  private async passOnRefusal(intent: SessionIntent, refusal: Refusal, author: string): Promise<Refused> {
    const { turn } = this;
    const news = refusal.handoffs && (await this.news.take(refusal, author, intent));
    turn.plan = "refused";
    if (refusal.cause === "overlap") turn.replans++;
    const isFinal = refusal.cause === "released" || (refusal.cause === "deadlock" && turn.strike(author));
    const answer: Refused = isFinal
      ? this.halt(gaveUp(refusal))
      : { allowed: false, tellAgent: say.askForAnotherPlan(refusal, news?.text) };
    this.work.acceptRefusal(answer);
    return answer;
  }

  private demandPlan(author: string): Refused {
    if (this.planRecord === "not needed") this.planRecord = "demanded";
    const tellAgent = this.requestPlan();
    return this.turn.strike(author)
      ? { ...this.halt(neverPlanned()), tellAgent }
      : { allowed: false, tellAgent };
  }

  private requestPlan(): string {
    const { turn } = this;
    const problem = turn.planProblem;
    turn.planProblem = undefined;
    turn.askedForPlanJson ||= problem !== undefined;
    return problem ? say.askForPlanJson(problem) : say.PLAN_FIRST;
  }

  /** Ends the turn. With nobody there to try again, that ends the run. */
  private halt(why: TetherError): Refused {
    if (this.parts.headless) this.fail(why);
    return { allowed: false, tellAgent: say.CANNOT_PROCEED, endTurn: `tether: ${why.message}` };
  }
}
