// How the intents of one session stand to each other. A subagent in a worktree of its own is a colleague of
// the other such subagents. It is never held by an agent that it works for, which may be waiting for it.
import * as z from "zod";
import { digestOf } from "../core/digest.ts";

/** The name under which tether's own agent works. */
export const OWN_AGENT = "tether";

export const subagentSchema = z.object({
  /** An id for its worktree, and then those of the subagents that it may be working for. */
  lineage: z.array(z.string()).min(1),
  /** It has stated no plan, and works under its parent's, as its siblings may. */
  borrowsPlan: z.boolean(),
});

interface Member {
  session: string;
  subagent: z.infer<typeof subagentSchema> | null;
}

/** The lineage of a subagent in this worktree. Subagents that share a worktree count as one. */
export function lineageIn(worktree: string, above: string[]): string[] {
  return [digestOf(worktree).slice(0, 12), ...above];
}

/** Whether one of the two can be made to wait for the other. */
export function areColleagues(a: Member, b: Member): boolean {
  if (a.session !== b.session) return true;
  return !partiesWaitingFor(a).includes(partyOf(b)) && !partiesWaitingFor(b).includes(partyOf(a));
}

/** Whether both are tether's own agent, which merges a subagent's work into its parent's, and resolves any conflict. */
export function mergesSubagentsItself(...members: { agent: string }[]): boolean {
  return members.every(({ agent }) => agent === OWN_AGENT);
}

/** Whether their plans are compared. A parent's plan does not say which of its subagents will do what. */
export function havePlansApart(a: Member, b: Member): boolean {
  if (a.session !== b.session) return true;
  return areColleagues(a, b) && !a.subagent?.borrowsPlan && !b.subagent?.borrowsPlan;
}

/** Who waits when this intent is held: its session, or its subagent. */
export function partyOf({ session, subagent }: Member): string {
  return subagent ? `${session} ${subagent.lineage[0]}` : session;
}

/** The parties that cannot finish before this intent does: its own, and those that it works for. */
export function partiesWaitingFor({ session, subagent }: Member): string[] {
  return [...(subagent?.lineage ?? []).map((id) => `${session} ${id}`), session];
}
