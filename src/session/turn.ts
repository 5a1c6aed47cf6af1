import type { ToolAnswer } from "./checkpoints.ts";
import { PlanSightings } from "./plan-sightings.ts";

/** What a session remembers from one prompt of the user's to the next. */
export class Turn {
  readonly sightings = new PlanSightings();
  /** By reply: the model has not seen the first refusal yet when it makes that reply's other calls. */
  readonly refusals = new Map<string, ToolAnswer>();
  /** Refusals in a row that the agent could have avoided. */
  strikes = 0;
  replans = 0;
  /** Why the last plan block was unusable, until the agent has been told. */
  planProblem: string | undefined;
  askedForPlanJson = false;
  /** How far the plan has come in this turn; an earlier turn's is `carried over`. */
  plan: "carried over" | "stated" | "refused" | "under way" = "carried over";
  /** The agent was sent back after stating a plan, and has changed nothing since. */
  resumed = false;
}
