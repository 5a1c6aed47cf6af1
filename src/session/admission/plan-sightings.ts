// Finds the plans that an agent states: in its words, in a command that prints one, or in its to-do list.
import type { ValueOrProblem } from "../../core/json.ts";
import type { Plan } from "../../intents/plan.ts";
import { findPlans, PLAN_OPENS } from "../../intents/sentinels.ts";
import type { AssistantText, ToolEffect } from "../checkpoints.ts";
import { printedText } from "../shell/printed-text.ts";
import { whyNotRead } from "./free-calls.ts";

type Block = ValueOrProblem<Plan>;

/**
 * Reports each plan that the agent states once, from whichever channel shows it first. Sightings
 * are counted, not just remembered, because an agent that returns to an earlier plan has a new one.
 */
export class PlanSightings {
  /** How often each block has been seen: by form and block, then by channel. */
  private readonly counts = new Map<string, Map<string, number>>();
  /** Blocks seen in the to-do list. It is sent whole at every update, in later turns too, so each counts once. */
  private readonly listed = new Set<string>();

  beginTurn(): void {
    this.counts.clear();
  }

  newIn({ text, channel }: AssistantText): Block[] {
    return findPlans(text).filter((block) => this.count(["words", block], channel));
  }

  newInCall(effect: ToolEffect, channel: string): Block[] {
    if (effect.kind !== "todo")
      return planPrintedBy(effect)?.filter((block) => this.count(["command", block], channel)) ?? [];
    return effect.items.flatMap(findPlans).filter((block) => {
      const key = JSON.stringify(block);
      return !this.listed.has(key) && this.listed.add(key);
    });
  }

  /** Returns whether this channel is the first to show it this many times. */
  private count(sighting: [form: string, block: Block], channel: string): boolean {
    const key = JSON.stringify(sighting);
    const byChannel = this.counts.get(key) ?? new Map<string, number>();
    const reported = Math.max(0, ...byChannel.values());
    const seenHere = (byChannel.get(channel) ?? 0) + 1;
    this.counts.set(key, byChannel.set(channel, seenHere));
    return seenHere > reported;
  }
}

/** The blocks in a command that prints one or more, and does nothing else. */
export function planPrintedBy(effect: ToolEffect): Block[] | undefined {
  if (effect.kind !== "shell" || !quotesPlan(effect)) return undefined;
  if (whyNotRead(effect, { safeCommands: [], safeTools: [] })) return undefined;
  const blocks = findPlans(printedText(effect.command) ?? "");
  return blocks.length > 0 ? blocks : undefined;
}

/** Whether it is a command with a plan's marker anywhere in its text. */
export function quotesPlan(effect: ToolEffect): boolean {
  return effect.kind === "shell" && effect.command.includes(PLAN_OPENS);
}
