// Which plans a session's changes are judged by, and how far they have come in this turn. No I/O, and no waiting.
import { isDeepStrictEqual } from "node:util";
import { changesNothing, type Plan } from "../../intents/plan.ts";
import { findPlans } from "../../intents/sentinels.ts";
import type { Refusal } from "../../intents/verdict.ts";
import { askForMissingPlan, askForPlanJson, type OtherForm } from "../agent-messages.ts";
import { MAIN_AGENT } from "../checkpoints.ts";
import type { Doubt } from "../shell/read-only.ts";
import { TurnRefusals } from "./turn-refusals.ts";

/** The plans of one intent. All of them are claimed, and the first is the one that others see. */
export type PlanList = [Plan, ...Plan[]];

/** How a newly stated plan relates to those before it. */
export type PlanRelation =
  | "replaces"
  /** It goes before them, and they stay: subagents are still at work on them, say. */
  | "leads"
  /** It goes after them, as it is a subagent's own. */
  | "follows";

/** What was going on when a plan was stated. */
interface Circumstances {
  /** The plans that the session's intent has, if there is an intent. */
  claimed: PlanList | undefined;
  subagentsAreRunning: boolean;
}

export class Plans {
  /** A new turn gets a new object, so a wait that outlasts its turn cannot alter the next. */
  turn = new PlanTurn();
  /** The agent is drafting for the user's approval, so its plans claim nothing and it is not resumed. */
  drafting = false;
  /** A parent's plans, which serve its subagent until that states one of its own. */
  borrowed: PlanList | undefined;
  hasHadPlan = false;
  /** Why a call was refused for want of a plan: one that surely writes, if there was one, or else the last. */
  unplanned: Doubt | undefined;

  /** The plan that the user gave. It comes first, and is never replaced. */
  private userPlan: Plan | undefined;
  /** The agent's plans that change something. They carry over to later turns. */
  private working: Plan[] = [];
  /** A plan to change nothing. It serves its own turn, and must not let a later turn's edits through. */
  private emptyPlan: Plan | undefined;

  get current(): PlanList | undefined {
    if (this.userPlan) return [this.userPlan, ...this.working];
    if (this.emptyPlan) return [this.emptyPlan];
    const [first, ...rest] = this.working;
    return first ? [first, ...rest] : this.borrowed;
  }

  get isOnBorrowedPlan(): boolean {
    return this.current === this.borrowed;
  }

  get isOnUserPlan(): boolean {
    return this.userPlan !== undefined;
  }

  /** Whether the next change is likely to come with a plan. */
  get expectsPlan(): boolean {
    const { stage } = this.turn;
    return stage === "refused" || (stage === "carried over" && !this.isOnUserPlan);
  }

  takeUserPlan(plan: Plan): void {
    this.userPlan = plan;
    this.hasHadPlan = true;
  }

  /**
   * Takes a plan of the agent's. Returns whether it has replaced the claimed plans, so that their calls may
   * not run.
   */
  state(plan: Plan, wanted: PlanRelation, { claimed, subagentsAreRunning }: Circumstances): boolean {
    const { turn } = this;
    // Subagents still rest on the earlier plans, unless those have just been refused.
    const unlessRefused = wanted === "replaces" && subagentsAreRunning ? "leads" : wanted;
    const relation = turn.stage === "refused" ? "replaces" : unlessRefused;
    this.insert(plan, relation);
    this.hasHadPlan = true;

    const isNew = !isDeepStrictEqual(this.current, claimed);
    if (isNew) turn.refusals.clearStrikes();
    if (isNew || turn.stage !== "under way") turn.stage = "stated";
    turn.problem = undefined;
    return isNew && relation === "replaces";
  }

  /** Whether the agent has stopped on a plan that it has yet to carry out, and so is to be sent back to work. */
  endsOnPlan(lastMessage: string): boolean {
    const { stage, wasResumed, hasDemandedPlan } = this.turn;
    if (stage !== "stated" || wasResumed) return false;
    // A plan to change nothing may close an answer. After a demand, its author has been told to expect word.
    return findPlans(lastMessage).some(
      (block) => "value" in block && (hasDemandedPlan || !changesNothing(block.value)),
    );
  }

  /** Notes that a call is refused for want of a usable plan. Returns the words that ask its author for one. */
  demandPlan(author: string, doubt: Doubt): string {
    const { turn } = this;
    if (!this.unplanned?.writes) this.unplanned = doubt;
    turn.hasDemandedPlan = true;
    return turn.problem
      ? this.demandJson(turn.problem, author)
      : askForMissingPlan(doubt, this.otherFormFor(author), turn.wasMisplaced);
  }

  /** The words that ask an agent that is stopping to mend an unusable plan. They are given once in a turn. */
  demandJsonAtStop(): string | undefined {
    const { problem, hasDemandedJson } = this.turn;
    return problem && !hasDemandedJson ? this.demandJson(problem, MAIN_AGENT) : undefined;
  }

  /** A plan to change nothing lasts for one turn, unless the next `resumesWork` that was done under it. */
  beginTurn(resumesWork = false): void {
    this.turn = new PlanTurn();
    if (!resumesWork) this.emptyPlan = undefined;
  }

  /** Drops the agent's plans, for a new task or conversation. The user's stays. */
  drop(): void {
    this.beginTurn();
    this.working = [];
  }

  private insert(plan: Plan, relation: PlanRelation): void {
    if (changesNothing(plan)) {
      if (relation === "replaces" || this.working.length === 0) this.emptyPlan = plan;
      return;
    }
    this.emptyPlan = undefined;
    if (relation === "replaces") this.working = [plan];
    else if (!this.working.some((earlier) => isDeepStrictEqual(earlier, plan))) {
      this.working = relation === "leads" ? [plan, ...this.working] : [...this.working, plan];
    }
  }

  private demandJson(problem: string, author: string): string {
    this.turn.problem = undefined;
    this.turn.hasDemandedJson = true;
    return askForPlanJson(problem, this.otherFormFor(author));
  }

  private otherFormFor(author: string): OtherForm {
    return author === MAIN_AGENT && !this.drafting ? "last message" : "to-do list";
  }
}

/** What has become of the plans since the user's last prompt. */
class PlanTurn {
  /** How far the plan has come in this turn. An earlier turn's is `carried over`. */
  stage: "carried over" | "stated" | "refused" | "under way" = "carried over";
  /** Why the last plan block was unusable, until the agent has been told. */
  problem: string | undefined;
  hasDemandedJson = false;
  /** A block has been seen in a command that did more than print it. */
  wasMisplaced = false;
  /** A call was refused for want of a plan, and none has been allowed since. */
  hasDemandedPlan = false;
  /** The agent was sent back to work after stating a plan, and has changed nothing since. */
  wasResumed = false;
  /** How often an overlap has had the agent asked for another plan. */
  replans = 0;
  /** How often the agent has been sent back to a conflict. */
  askedToResolve = 0;
  readonly refusals = new TurnRefusals();

  noteAllowedChange(author: string): void {
    this.stage = "under way";
    this.wasResumed = false;
    this.hasDemandedPlan = false;
    this.refusals.clearStrikesOf(author);
  }

  /** Notes the master's refusal. Returns whether it ends the turn; if not, the agent may plan again. */
  noteRefusal({ cause }: Refusal, author: string): boolean {
    this.stage = "refused";
    if (cause === "overlap") this.replans++;
    return cause === "released" || (cause === "deadlock" && this.refusals.strike(author));
  }
}
