// `--max-tokens`: what a run or a pipeline may spend, with its stages and subagents.
import { estimateTokens } from "../core/tokens.ts";
import type { ModelReply, ModelRequest } from "../model/model.ts";
import type { SessionOutcome } from "../store/record.ts";
import type { Records } from "./records.ts";

/** A limit on tokens. One that is `within` another spends from both. */
export class Budget {
  private readonly limit: number;
  private readonly within: Budget | undefined;
  private spent: number;

  constructor(limit: number, spent: number, within?: Budget) {
    this.limit = limit;
    this.spent = spent;
    this.within = within;
  }

  /** How a session ends that may ask its model no more. Undefined while it may. */
  get exhaustion(): SessionOutcome | undefined {
    if (this.spent < this.limit) return this.within?.exhaustion;
    const text = `a budget of ${this.limit} tokens is used up, with ${this.spent} spent`;
    return { state: "FAILED", cause: "tokens", text };
  }

  spend(tokens: number): void {
    this.spent += tokens;
    this.within?.spend(tokens);
  }
}

/** The reply, with an estimate for each count that the server did not give. */
export function withCounts(request: ModelRequest, reply: ModelReply): ModelReply {
  const { text, thinking, calls } = reply;
  const inputTokens = reply.inputTokens || estimateTokens(JSON.stringify(request));
  const outputTokens = reply.outputTokens || estimateTokens(JSON.stringify([text, thinking, calls]));
  return { ...reply, inputTokens, outputTokens };
}

/** A session's budget, less all that it has ever spent. With no limit of its own, it has the one that it is within. */
export function budgetOf(
  { sessions }: Records,
  sessionId: string,
  limit: number | undefined,
  within?: Budget,
): Budget | undefined {
  if (limit === undefined) return within;
  const { inputTokens, outputTokens } = sessions.turns.totalsOf(sessionId);
  return new Budget(limit, inputTokens + outputTokens, within);
}
