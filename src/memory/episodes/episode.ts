// One task within a session, and what became of the notes that were shown during it.
import { countOf } from "../../core/quantities.ts";
import type { ContextItem, Effect } from "../recall/context-items.ts";

export interface EpisodeEnding {
  outcome: "completed" | "failed" | "interrupted";
  reason: "new task" | "conversation left" | "gates exhausted" | "check failing" | "session ended";
}

export interface Episode {
  id: string;
  sessionId: string;
  threadId: string | null;
  /** The prompt that began it. */
  prompt: string;
  startedAt: number;
  /** When and how it ended. All three are null while it is active. */
  endedAt: number | null;
  outcome: EpisodeEnding["outcome"] | null;
  reason: EpisodeEnding["reason"] | null;
}

export type ShownItem = Omit<ContextItem, "why">;

export interface EffectLabel {
  effect: Effect;
  basis: "feedback" | "evidence" | "outcome" | null;
}

export interface Showing extends ShownItem, EffectLabel {
  episodeId: string;
  at: number;
}

export function describeForgotten(count: number): string {
  return `${countOf(count, "note")} that ${count === 1 ? "was shown has" : "were shown have"} since been forgotten`;
}

/**
 * The label for the notes shown in an episode. `checks` says of each gate, test or build that ran on its changes
 * whether it passed.
 */
export function labelOf(outcome: EpisodeEnding["outcome"], checks: readonly boolean[]): EffectLabel {
  const last = checks.at(-1);
  const agreesWithOutcome = last === (outcome === "completed");
  if (outcome === "interrupted" || !agreesWithOutcome) return { effect: "unknown", basis: null };
  const isUnanimous = checks.every((passed) => passed === last);
  return { effect: last ? "helped" : "hurt", basis: isUnanimous ? "evidence" : "outcome" };
}
