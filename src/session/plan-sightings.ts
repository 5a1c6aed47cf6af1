import type { Parsed } from "../core/json.ts";
import type { Plan } from "../core/plan.ts";
import { findPlans } from "../core/sentinels.ts";
import type { AssistantText } from "./checkpoints.ts";

/**
 * Reports each plan that the agent states once, from whichever channel shows it first. Sightings
 * are counted, not just remembered, because an agent that returns to an earlier plan has a new one.
 */
export class PlanSightings {
  private readonly counts = new Map<string, Map<string, number>>();

  newIn({ text, channel }: AssistantText): Parsed<Plan>[] {
    return findPlans(text).filter((block) => {
      const key = JSON.stringify(block);
      const byChannel = this.counts.get(key) ?? new Map<string, number>();
      const reported = Math.max(0, ...byChannel.values());
      const seenHere = (byChannel.get(channel) ?? 0) + 1;
      this.counts.set(key, byChannel.set(channel, seenHere));
      return seenHere > reported;
    });
  }
}
