import { isDeepStrictEqual } from "node:util";
import { changesNothing, type Plan } from "../../intents/plan.ts";

/** The first is the one that others see. All of them are claimed. */
export type Plans = [Plan, ...Plan[]];

/** How a newly stated plan stands to those before it. */
export type Relation =
  | "replaces"
  /** Subagents are still at work on the earlier ones. */
  | "leads"
  /** It is a subagent's own. */
  | "follows";

/** The plans that a conversation's changes are judged by. */
export class StandingPlans {
  /** Comes first, and is never replaced. */
  userPlan: Plan | undefined;
  private working: Plan[] = [];
  /** A plan to change nothing. It serves its own turn, and must not let a later turn's edits through. */
  private errand: Plan | undefined;

  get current(): Plans | undefined {
    if (this.userPlan) return [this.userPlan, ...this.working];
    if (this.errand) return [this.errand];
    const [first, ...rest] = this.working;
    return first && [first, ...rest];
  }

  state(plan: Plan, relation: Relation): void {
    if (changesNothing(plan)) {
      if (relation === "replaces" || this.working.length === 0) this.errand = plan;
      return;
    }
    this.errand = undefined;
    if (relation === "replaces") this.working = [plan];
    else if (!this.working.some((other) => isDeepStrictEqual(other, plan))) {
      this.working = relation === "leads" ? [plan, ...this.working] : [...this.working, plan];
    }
  }

  beginTurn(): void {
    this.errand = undefined;
  }

  forget(): void {
    this.errand = undefined;
    this.working = [];
  }
}
