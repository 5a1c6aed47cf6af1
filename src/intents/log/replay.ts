// Rebuilds each intent's state and plan from the log alone.
import { digestOf } from "../../core/digest.ts";
import { changesNothing, type Plan } from "../plan.ts";
import type { StoredEntry } from "./entry.ts";

/** An intent as its log entries leave it. Plans are kept as digests, as a long log has a great many. */
export interface Replayed {
  state: string;
  /**
   * The plans that it may have. There are several only after a plan that changes nothing, which does not
   * replace one whose claims still stand.
   */
  plans: string[];
  /** The plan that awaits its verdict. */
  asked?: { plan: string; mayBeSetAside: boolean };
}

/** The intent after one more of its entries. */
export function replay(before: Replayed | undefined, { event, state, detail }: StoredEntry): Replayed {
  const plan = (detail as { plan?: Plan } | null)?.plan;
  if (event === "submit") {
    const asked = { plan: digestOf(plan), mayBeSetAside: !!plan && changesNothing(plan) };
    return { state: "held", plans: before?.plans ?? [asked.plan], asked };
  }
  const plans = event === "upgrade" ? [digestOf(plan)] : (before?.plans ?? []);
  const asked = before?.asked;
  if (state === "held") return { state, plans, ...(asked && { asked }) };
  if (!asked || (event !== "continue" && event !== "allow")) return { state, plans };
  return { state, plans: asked.mayBeSetAside ? [...plans, asked.plan] : [asked.plan] };
}

export function hasPlan({ plans }: Replayed, plan: unknown): boolean {
  return plans.includes(digestOf(plan));
}
