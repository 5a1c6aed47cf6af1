// Lets a session's changes through or refuses them, on its plans and the master's verdicts.
import { ExitCode, TetherError } from "../../core/errors.ts";
import { explainFault } from "../../core/faults.ts";
import { changesNothing, type Plan } from "../../intents/plan.ts";
import { findPlans } from "../../intents/sentinels.ts";
import type { Continue, Refusal } from "../../intents/verdict.ts";
import * as say from "../agent-messages.ts";
import { MAIN_AGENT, type Refused, type StopAnswer, type ToolAnswer, type ToolCall } from "../checkpoints.ts";
import { gaveUp, neverPlanned } from "../failures.ts";
import type { FinishLine } from "../gate-schedule.ts";
import type { Doubt } from "../shell/read-only.ts";
import { GuardedCall } from "./guarded-call.ts";
import { NewsDesk } from "./notices.ts";
import type { IntentParts, SessionIntent } from "./intent-client.ts";
import type { Relation } from "./plans.ts";
import { Turn } from "./turn-refusals.ts";
import { type Outcome, Work } from "./open-intents.ts";

const MAX_REPLANS = 2;

export interface DoorkeeperParts extends IntentParts {
  headless: boolean;
  /** The run cannot go on, and its command has to be ended. */
  onFailure(failure: TetherError): void;
}

export class Doorkeeper {
  readonly work: Work;
  readonly news: NewsDesk;
  turn = new Turn();
  drafting = false;
  hasHadPlan = false;
  /** Why a call was refused for want of a plan: one that surely writes, if there was one, or else the last. */
  unplannedCall: Doubt | undefined;
  fatal: TetherError | undefined;

  private readonly parts: DoorkeeperParts;
  private readonly finishLine: FinishLine;

  constructor(parts: DoorkeeperParts, finishLine: FinishLine) {
    this.parts = parts;
    this.finishLine = finishLine;
    this.news = new NewsDesk(parts);
    this.work = new Work(parts, (...question) => this.askMaster(...question));
  }

  fail(failure: TetherError): void {
    if (this.fatal) return;
    this.fatal = failure;
    this.parts.onFailure(failure);
  }

  adopt(plan: Plan, relation: Relation): void {
    const { turn, work } = this;
    // Subagents still rest on the earlier plans, unless those have just been refused.
    const unlessRefused = relation === "replaces" && work.background === "subagents" ? "leads" : relation;
    const isNew = work.takePlan(plan, turn.plan === "refused" ? "replaces" : unlessRefused);
    this.hasHadPlan = true;
    if (isNew) turn.strikes.clear();
    if (isNew || turn.plan !== "under way") turn.plan = "stated";
    turn.planProblem = undefined;
    if (!this.drafting && !this.fatal) work.submitEarly();
  }

  /** `doubt` is why the call is not taken for a read. */
  async admitChange({ effect, author }: ToolCall, doubt: Doubt, signal: AbortSignal): Promise<ToolAnswer> {
    const { turn } = this;
    const { intent } = this.work;
    if (this.fatal) return this.halt(this.fatal);
    if (!intent || turn.planProblem) return this.demandPlan(author, doubt);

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

  async alertsFor(author: string): Promise<string | undefined> {
    const { intent } = this.work;
    if (!intent) return undefined;
    const { text } = await this.news.take({ alerts: await intent.latestAlerts() }, author, intent);
    return text || undefined;
  }

  async resumeAfterPlan(lastMessage: string, signal: AbortSignal): Promise<StopAnswer> {
    const { turn } = this;
    const { intent } = this.work;
    if (this.fatal || this.drafting) return {};
    if (turn.planProblem && !turn.askedForPlanJson)
      return { resumeWith: this.requestPlanJson(turn.planProblem, MAIN_AGENT) };
    // A plan to change nothing may close an answer. After a refusal, its author has been told to expect word.
    const endsOnPlan = findPlans(lastMessage).some(
      (block) => "value" in block && (turn.hasRefusedForPlan || !changesNothing(block.value)),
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
      const failure =
        error instanceof TetherError
          ? error
          : (explainFault(error) ?? new TetherError(`no verdict: ${error}`));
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
      : { allowed: false, tellAgent: say.askForAnotherPlan(refusal, this.work.isOnUserPlan, news?.text) };
    this.work.acceptRefusal(answer);
    return answer;
  }

  private demandPlan(author: string, doubt: Doubt): Refused {
    const { turn } = this;
    if (!this.unplannedCall?.writes) this.unplannedCall = doubt;
    turn.hasRefusedForPlan = true;
    const tellAgent = turn.planProblem
      ? this.requestPlanJson(turn.planProblem, author)
      : say.askForMissingPlan(doubt, this.otherFormFor(author));
    return turn.strike(author)
      ? { ...this.halt(neverPlanned(doubt)), tellAgent }
      : { allowed: false, tellAgent };
  }

  private requestPlanJson(problem: string, author: string): string {
    this.turn.planProblem = undefined;
    this.turn.askedForPlanJson = true;
    return say.askForPlanJson(problem, this.otherFormFor(author));
  }

  private otherFormFor(author: string): say.OtherForm {
    return author === MAIN_AGENT && !this.drafting ? "last message" : "to-do list";
  }

  /** Ends the turn. With nobody there to try again, that ends the run. */
  private halt(why: TetherError): Refused {
    if (this.parts.headless) this.fail(why);
    return { allowed: false, tellAgent: say.CANNOT_PROCEED, endTurn: `tether: ${why.message}` };
  }
}
