import { isDeepStrictEqual } from "node:util";
import { changesNothing, type Plan } from "../core/plan.ts";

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
    const [first, ...rest] = this.userPlan
      ? [this.userPlan, ...this.working]
      : this.errand
        ? [this.errand]
        : this.working;
    return first && [first, ...rest];
  }

  state(plan: Plan, relation: Relation): void {
    const others = this.working.filter((other) => !isDeepStrictEqual(other, plan));
    if (changesNothing(plan)) {
      if (relation === "replaces" || this.working.length === 0) this.errand = plan;
      return;
    }
    this.errand = undefined;
    if (relation === "replaces") this.working = [plan];
    else if (others.length === this.working.length)
      this.working = relation === "leads" ? [plan, ...others] : [...others, plan];
  }

  beginTurn(): void {
    this.errand = undefined;
  }

  forget(): void {
    this.errand = undefined;
    this.working = [];
  }
}
