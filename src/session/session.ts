import { isDeepStrictEqual } from "node:util";
import { ExitCode, TetherError } from "../core/errors.ts";
import { changesNothing, extendPlan, type Plan } from "../core/plan.ts";
import { findPlans } from "../core/sentinels.ts";
import { isReadOnlyCommand } from "../core/shell/read-only.ts";
import type { Continue, Handoff, Refusal } from "../core/verdict.ts";
import type { Settings } from "../system/settings.ts";
import * as say from "./agent-messages.ts";
import type { AssistantText, StopAnswer, ToolAnswer, ToolCall, ToolEffect, TurnEnd } from "./checkpoints.ts";
import { gaveUp, neverPlanned } from "./failures.ts";
import { type IntentParts, SessionIntent } from "./session-intent.ts";
import { Turn } from "./turn.ts";

const MAX_STRIKES = 3;
const MAX_REPLANS = 2;

export interface SessionParts extends IntentParts {
  settings: Pick<Settings, "onConflict" | "idleReleaseMs" | "safeCommands">;
  headless: boolean;
  /** The run cannot go on, and its command has to be ended. */
  onFailure(failure: TetherError): void;
}

/** The four checkpoints that every agent passes: `prompt`, `beforeTool`, `afterTool` and `stop`. */
export class Session {
  /** Kept up to date by the profile. */
  cwd: string = process.cwd();
  /** The agent is drafting for the user's approval, so its plans claim nothing and it is not resumed. */
  drafting = false;

  private readonly parts: SessionParts;
  private intent: SessionIntent | undefined;
  private userPlan: Plan | undefined;
  /** The conversation's last plan that changes something. */
  private workingPlan: Plan | undefined;
  private turn = new Turn();
  private earlySubmission = new AbortController();
  private waitingCalls = 0;
  private openingNews = "";
  private planRecord: "not needed" | "demanded" | "given" = "not needed";
  private fatal: TetherError | undefined;

  constructor(parts: SessionParts) {
    this.parts = parts;
  }

  /** What the run should exit with in place of its command's own status. */
  get failure(): TetherError | undefined {
    return this.fatal ?? (this.parts.headless && this.planRecord === "demanded" ? neverPlanned() : undefined);
  }

  get hasPlan(): boolean {
    return this.intent !== undefined;
  }

  /** The next change may well come with a plan, so a profile should let that message's text arrive first. */
  get expectsPlan(): boolean {
    return this.turn.plan === "refused" || (this.turn.plan === "carried over" && !this.userPlan);
  }

  /** Admits the user's own plan, whose claims then last until `close`. Throws unless it may start. */
  async start(plan: Plan): Promise<Continue> {
    this.userPlan = plan;
    const intent = this.propose(plan);
    const mayWait = this.parts.settings.onConflict !== "fail";
    const verdict = await intent.verdict({ mayWait, forChange: true, signal: this.earlySubmission.signal });
    if (verdict?.verdict !== "continue")
      throw verdict ? gaveUp(verdict) : new Error("closed before it started");
    if (!this.parts.editsAreSeen) intent.watchChange(verdict, []);
    this.openingNews = this.takeNews(intent, verdict).text;
    return verdict;
  }

  /** Returns what to add to the user's prompt. */
  prompt(): string {
    this.turn = new Turn();
    // A plan to change nothing served its own turn, and must not let a later turn's edits through.
    if (this.intent && changesNothing(this.intent.plan) && !this.userPlan) {
      if (this.workingPlan) this.propose(this.workingPlan);
      else void this.close("finished");
    }
    this.intent?.carryOn();
    const context = this.userPlan ? this.openingNews : say.PLAN_REQUEST;
    this.openingNews = "";
    return context;
  }

  hear(message: AssistantText): void {
    for (const block of this.turn.sightings.newIn(message)) {
      if ("value" in block) this.adopt(block.value, message.fromSubagent ?? false);
      else this.turn.planProblem = block.problem;
    }
  }

  /** The user approved a plan that the agent wrote in its own format. */
  hearApproved(plan: Plan): void {
    this.adopt(plan, this.turn.plan === "stated");
  }

  runsFreely(effect: ToolEffect): boolean {
    if (effect.kind === "shell") return isReadOnlyCommand(effect.command, this.parts.settings.safeCommands);
    return effect.kind === "none";
  }

  /** Resolves when the call may run or is refused. `signal` aborts if the agent stops waiting. */
  async beforeTool({ effect, reply }: ToolCall, signal: AbortSignal): Promise<ToolAnswer> {
    if (this.runsFreely(effect)) return { allowed: true };
    const { refusals } = this.turn;
    const answer = refusals.get(reply) ?? (await this.admitChange(effect, signal));
    if (!answer.allowed) refusals.set(reply, answer);
    if (signal.aborted || (!answer.allowed && answer.endTurn)) this.endTurn();
    return refusals.get(reply) ?? answer;
  }

  afterTool(): void {
    this.intent?.reportChanges();
  }

  async stop({ lastMessage, hasBackgroundTasks }: TurnEnd, signal: AbortSignal): Promise<StopAnswer> {
    this.hear({ text: lastMessage, channel: "stop" });
    const answer = await this.resumeAfterPlan(lastMessage, signal);
    if (!answer.resumeWith && !hasBackgroundTasks) this.endTurn();
    return answer;
  }

  /** The turn is over, however it ended. */
  endTurn(): void {
    if (this.waitingCalls > 0) return;
    this.earlySubmission.abort();
    if (this.userPlan) this.intent?.cancel();
    else this.intent?.idle(this.parts.settings.idleReleaseMs);
  }

  /** The agent has left this conversation, and its plan with it. */
  leaveConversation(): void {
    this.turn = new Turn();
    if (!this.userPlan) void this.close("finished");
  }

  async close(ending: Handoff["ending"]): Promise<void> {
    const { intent } = this;
    this.earlySubmission.abort();
    this.intent = undefined;
    this.workingPlan = undefined;
    await intent?.end(ending);
  }

  /** Refuses every change from now on, and has the command ended. */
  fail(failure: TetherError): void {
    if (this.fatal) return;
    this.fatal = failure;
    this.parts.onFailure(failure);
  }

  private adopt(stated: Plan, addsToCurrent: boolean): void {
    const { turn } = this;
    const root = addsToCurrent && turn.plan !== "refused" ? this.intent?.plan : this.userPlan;
    const plan = root ? extendPlan(root, stated) : stated;
    const isRepeat = isDeepStrictEqual(plan, this.intent?.plan);
    const intent = this.intent && isRepeat ? this.intent : this.propose(plan);
    if (!isRepeat) turn.strikes = 0;
    if (!isRepeat || turn.plan !== "under way") turn.plan = "stated";
    turn.planProblem = undefined;
    if (!this.drafting && !this.fatal) void this.submitEarly(intent);
  }

  private propose(plan: Plan): SessionIntent {
    this.planRecord = "given";
    if (!changesNothing(plan)) this.workingPlan = plan;
    this.intent?.propose(plan, this.cwd);
    this.intent ??= new SessionIntent(this.parts, plan, this.cwd);
    return this.intent;
  }

  /** Takes the plan's place in the queue at once. The verdict is asked for again when it is needed. */
  private async submitEarly(intent: SessionIntent): Promise<void> {
    this.earlySubmission.abort();
    this.earlySubmission = new AbortController();
    await this.verdictOn(intent, false, this.earlySubmission.signal);
  }

  private async admitChange(effect: ToolEffect, signal: AbortSignal): Promise<ToolAnswer> {
    const { intent, turn } = this;
    if (this.fatal) return this.halt(this.fatal);
    if (!intent || turn.planProblem) return this.demandPlan();

    const verdict = await this.waitFor(intent, true, signal);
    if (!verdict || intent !== this.intent) return { allowed: false, tellAgent: say.CANNOT_PROCEED };
    if (this.fatal) return this.halt(this.fatal);
    if (verdict instanceof TetherError) return this.halt(verdict);
    if (verdict.verdict === "refuse") return this.passOnRefusal(intent, verdict);

    const news = this.takeNews(intent, verdict);
    if (news.filesChanged) return { allowed: false, tellAgent: `${news.text}\n${say.RETRY_AFTER_HANDOFF}` };
    Object.assign(turn, { plan: "under way", strikes: 0, resumed: false } satisfies Partial<Turn>);
    intent.watchChange(verdict, effect.kind === "change" ? effect.files : []);
    return { allowed: true, tellAgent: news.text || undefined };
  }

  private async resumeAfterPlan(lastMessage: string, signal: AbortSignal): Promise<StopAnswer> {
    const { intent, turn } = this;
    if (this.fatal || this.drafting) return {};
    if (turn.planProblem && !turn.askedForPlanJson) return { resumeWith: this.requestPlan() };
    const endsOnPlan = findPlans(lastMessage).some(
      (block) => "value" in block && !changesNothing(block.value),
    );
    if (!intent || !endsOnPlan || turn.plan !== "stated" || turn.resumed) return {};

    const verdict = await this.waitFor(intent, false, signal);
    if (!verdict) return {};
    if (verdict instanceof TetherError) return { tellUser: this.halt(verdict).endTurn };
    if (verdict.verdict === "refuse") {
      const { tellAgent, endTurn } = this.passOnRefusal(intent, verdict);
      return endTurn ? { tellUser: endTurn } : { resumeWith: tellAgent };
    }
    turn.resumed = true;
    return { resumeWith: `${this.takeNews(intent, verdict).text}\n${say.GO_AHEAD}`.trim() };
  }

  private async waitFor(intent: SessionIntent, forChange: boolean, signal: AbortSignal): Promise<Outcome> {
    this.waitingCalls++;
    try {
      return await this.verdictOn(intent, forChange, signal);
    } finally {
      this.waitingCalls--;
    }
  }

  private async verdictOn(intent: SessionIntent, forChange: boolean, signal: AbortSignal): Promise<Outcome> {
    const { onConflict } = this.parts.settings;
    const mayWait = onConflict === "wait" || (onConflict === "replan" && this.turn.replans >= MAX_REPLANS);
    try {
      const verdict = await intent.verdict({ mayWait, forChange, signal });
      if (verdict?.verdict === "refuse" && onConflict === "fail") throw gaveUp(verdict);
      return verdict;
    } catch (error) {
      this.parts.log.warn({ err: error }, "no verdict");
      const failure = error instanceof TetherError ? error : new TetherError(`no verdict: ${error}`);
      if (failure.exitCode === ExitCode.held) this.fail(failure);
      return failure;
    }
  }

  private passOnRefusal(intent: SessionIntent, refusal: Refusal): Refused {
    const { turn } = this;
    this.earlySubmission.abort();
    intent.propose(intent.plan, this.cwd);
    turn.plan = "refused";
    if (refusal.cause === "overlap") turn.replans++;
    const isFinal =
      refusal.cause === "released" || (refusal.cause === "deadlock" && ++turn.strikes >= MAX_STRIKES);
    return isFinal
      ? this.halt(gaveUp(refusal))
      : { allowed: false, tellAgent: say.askForAnotherPlan(refusal) };
  }

  private demandPlan(): Refused {
    if (this.planRecord === "not needed") this.planRecord = "demanded";
    const tellAgent = this.requestPlan();
    if (++this.turn.strikes < MAX_STRIKES) return { allowed: false, tellAgent };
    return { ...this.halt(neverPlanned()), tellAgent };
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

  private takeNews(intent: SessionIntent, verdict: Continue): { text: string; filesChanged: boolean } {
    const { handoffs, notices } = intent.takeNews(verdict);
    return {
      text: say.describeNews(handoffs, notices, intent.worktree),
      filesChanged: handoffs.some(({ changedFiles }) => changedFiles.length > 0),
    };
  }
}

/** Nothing if the wait was aborted. */
type Outcome = Continue | Refusal | TetherError | undefined;
type Refused = Extract<ToolAnswer, { allowed: false }>;
