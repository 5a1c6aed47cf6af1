import { isDeepStrictEqual } from "node:util";
import type { TetherError } from "../../core/errors.ts";
import type { Plan } from "../../intents/plan.ts";
import type { Continue, Refusal, SessionEnding } from "../../intents/verdict.ts";
import { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import { PLAN_DROPPED, PLAN_REPLACED } from "../agent-messages.ts";
import { MAIN_AGENT, type Refused, type TurnEnd } from "../checkpoints.ts";
import type { GuardedCall } from "./guarded-call.ts";
import { type IntentParts, SessionIntent } from "./intent-client.ts";
import { type Relation, StandingPlans } from "./plans.ts";

/** Nothing if the wait was aborted. */
export type Outcome = Continue | Refusal | TetherError | undefined;
export type AskMaster = (
  intent: SessionIntent,
  call: GuardedCall | undefined,
  signal: AbortSignal,
) => Promise<Outcome>;

/** Keeps a session's intent in step with its plans, as turns, subagents and conversations come and go. */
export class Work {
  cwd: string = process.cwd();
  background: TurnEnd["background"] = "none";
  intent: SessionIntent | undefined;

  private readonly parts: IntentParts;
  private readonly ask: AskMaster;
  private readonly plans = new StandingPlans();
  /** Intents whose plans are gone, kept while the background tasks that they allowed still run. */
  private leftBehind: SessionIntent[] = [];
  private earlySubmission = new AbortController();
  /** Aborted, with their answer as the reason, when the calls now waiting lose the plan that they wait under. */
  private planStands = new AbortController();
  private waitingCalls = 0;

  constructor(parts: IntentParts, ask: AskMaster) {
    this.parts = parts;
    this.ask = ask;
  }

  get isOnUserPlan(): boolean {
    return this.plans.userPlan !== undefined;
  }

  /** An agent can move to another worktree of the clone while it runs. */
  worktree(): Promise<string> {
    return new WorktreeFinder(this.parts.workspace).around(this.cwd);
  }

  takeUserPlan(plan: Plan, id: string | undefined): SessionIntent {
    this.plans.userPlan = plan;
    this.intent = new SessionIntent(this.parts, [plan], this.cwd, id);
    return this.intent;
  }

  /** Returns whether this changes what is claimed. */
  takePlan(plan: Plan, relation: Relation): boolean {
    this.plans.state(plan, relation);
    const isNew = this.proposeIfChanged();
    if (isNew && relation === "replaces")
      this.refuseWaitingCalls({ allowed: false, tellAgent: PLAN_REPLACED });
    return isNew;
  }

  /** Takes a place in the queue at once. The verdict is asked for again when it is needed. */
  submitEarly(): void {
    this.earlySubmission.abort();
    this.earlySubmission = new AbortController();
    if (this.intent) void this.ask(this.intent, undefined, this.earlySubmission.signal);
  }

  /** A verdict on another plan must not let this call through, so it is refused if its own plan goes. */
  async waitFor(
    intent: SessionIntent,
    call: GuardedCall | undefined,
    signal: AbortSignal,
  ): Promise<Outcome | Refused> {
    const planStands = this.planStands.signal;
    this.waitingCalls++;
    try {
      const outcome = await this.ask(intent, call, AbortSignal.any([signal, planStands]));
      return planStands.aborted ? (planStands.reason as Refused) : outcome;
    } finally {
      this.waitingCalls--;
    }
  }

  /** The master's refusal has been collected: every waiting call gets it, and the next asks afresh. */
  acceptRefusal(answer: Refused): void {
    this.earlySubmission.abort();
    this.refuseWaitingCalls(answer);
    this.intent?.propose(this.intent.plans, this.cwd);
  }

  beginTurn(): void {
    // A call that the user turned down ends with no word from the agent.
    this.intent?.finishCalls(MAIN_AGENT);
    this.plans.beginTurn();
    this.proposeIfChanged();
    this.intent?.carryOn();
  }

  noteBackground(background: TurnEnd["background"]): void {
    this.background = background;
    if (background === "none") void this.endLeftBehind("finished");
  }

  endTurn(idleReleaseMs: number): void {
    if (this.waitingCalls > 0) return;
    this.earlySubmission.abort();
    if (this.isOnUserPlan) this.intent?.cancel();
    else this.intent?.idle(idleReleaseMs);
  }

  dropPlans(): void {
    this.plans.forget();
    this.refuseWaitingCalls({ allowed: false, tellAgent: PLAN_DROPPED });
    this.proposeIfChanged();
  }

  end(ending: SessionEnding): Promise<unknown> {
    this.leaveIntent();
    return this.endLeftBehind(ending);
  }

  async awaitInput(): Promise<void> {
    const { intent } = this;
    this.earlySubmission.abort();
    this.intent = undefined;
    await intent?.awaitInput();
  }

  private proposeIfChanged(): boolean {
    const plans = this.plans.current;
    if (isDeepStrictEqual(plans, this.intent?.plans)) return false;
    if (plans) {
      this.intent?.propose(plans, this.cwd);
      this.intent ??= new SessionIntent(this.parts, plans, this.cwd);
    } else {
      this.leaveIntent();
      this.noteBackground(this.background);
    }
    return true;
  }

  private leaveIntent(): void {
    this.earlySubmission.abort();
    this.intent?.cancel();
    if (this.intent) this.leftBehind.push(this.intent);
    this.intent = undefined;
  }

  private endLeftBehind(ending: SessionEnding): Promise<unknown> {
    return Promise.all(this.leftBehind.splice(0).map((intent) => intent.end(ending)));
  }

  private refuseWaitingCalls(answer: Refused): void {
    this.planStands.abort(answer);
    this.planStands = new AbortController();
  }
}
