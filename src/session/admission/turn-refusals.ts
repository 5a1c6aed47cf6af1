import type { Refused, ToolCall } from "../checkpoints.ts";

const MAX_STRIKES = 3;

type Reply = Pick<ToolCall, "author" | "reply">;

/** What a session remembers from one prompt of the user's to the next. */
export class Turn {
  /** By author: replies in a row with a refusal that it could have avoided. */
  readonly strikes = new Map<string, number>();
  replans = 0;
  /** Why the last plan block was unusable, until the agent has been told. */
  planProblem: string | undefined;
  askedForPlanJson = false;
  /** A call was refused for want of a plan, and none has been allowed since. */
  hasRefusedForPlan = false;
  /** How far the plan has come in this turn; an earlier turn's is `carried over`. */
  plan: "carried over" | "stated" | "refused" | "under way" = "carried over";
  /** The agent was sent back after stating a plan, and has changed nothing since. */
  resumed = false;

  /** By author and reply: the model has not seen the first refusal when it makes that reply's other calls. */
  private readonly refusals = new Map<string, Refused>();
  private readonly latestReplies = new Map<string, number>();

  /** A reply with no refusal ends its author's run of strikes. That is known once the next has begun. */
  noteCall({ author, reply }: ToolCall): void {
    const latest = this.latestReplies.get(author) ?? reply;
    if (latest !== reply && !this.refusalOf({ author, reply: latest })) this.strikes.delete(author);
    this.latestReplies.set(author, reply);
  }

  refusalOf({ author, reply }: Reply): Refused | undefined {
    return this.refusals.get(`${author} ${reply}`);
  }

  refuse({ author, reply }: Reply, answer: Refused): void {
    this.refusals.set(`${author} ${reply}`, answer);
  }

  /** Returns whether this strike is the last. */
  strike(author: string): boolean {
    const count = (this.strikes.get(author) ?? 0) + 1;
    this.strikes.set(author, count);
    return count >= MAX_STRIKES;
  }

  beginChange(author: string): void {
    this.plan = "under way";
    this.resumed = false;
    this.hasRefusedForPlan = false;
    this.strikes.delete(author);
  }
}
