import type { ToolAnswer } from "./checkpoints.ts";
import { PlanSightings } from "./plan-sightings.ts";

const MAX_STRIKES = 3;

/** What a session remembers from one prompt of the user's to the next. */
export class Turn {
  readonly sightings = new PlanSightings();
  /** By author and reply: the model has not seen the first refusal when it makes that reply's other calls. */
  readonly refusals = new Map<string, ToolAnswer>();
  /** By author: refusals in a row that it could have avoided. */
  readonly strikes = new Map<string, number>();
  replans = 0;
  /** Why the last plan block was unusable, until the agent has been told. */
  planProblem: string | undefined;
  askedForPlanJson = false;
  /** How far the plan has come in this turn; an earlier turn's is `carried over`. */
  plan: "carried over" | "stated" | "refused" | "under way" = "carried over";
  /** The agent was sent back after stating a plan, and has changed nothing since. */
  resumed = false;

  /** Returns whether this strike is the last. */
  strike(author: string): boolean {
    const count = (this.strikes.get(author) ?? 0) + 1;
    this.strikes.set(author, count);
    return count >= MAX_STRIKES;
  }

  beginChange(author: string): void {
    this.plan = "under way";
    this.resumed = false;
    this.strikes.delete(author);
  }
}
