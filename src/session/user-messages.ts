import { printable, shortId, truncate } from "../core/text.ts";
import type { Colleague, Conflict, Handoff } from "../core/verdict.ts";

const ACTIVITY: Record<Conflict["activity"], string> = {
  working: "",
  idle: " (idle)",
  queued: " (ahead in the queue)",
};

/** claude 1a2b3c4d on main, which also changes a.js#parse: "Speed up the parser" */
export function describeConflict(conflict: Conflict): string {
  const { activity, evidence, summary } = conflict;
  return printable(
    `${who(conflict)}${ACTIVITY[activity]}, which ${truncate(evidence, 160)}: "${truncate(summary, 100)}"`,
  );
}

export function describeHold([first, ...others]: Conflict[]): string {
  if (!first) return "held";
  return `held by ${describeConflict(first)}${others.length > 0 ? `, and by ${others.length} more` : ""}`;
}

export function describeChoices(intent: string): string {
  const id = shortId(intent);
  return `It goes on by itself; or run \`tether allow ${id}\`, \`replan\` or \`release\`.`;
}

export function describeEndOfHold(handoff: Handoff | undefined): string {
  if (!handoff) return "continuing";
  return `continuing: ${who(handoff)} ${handoff.ending === "finished" ? "has finished" : "has stopped"}`;
}

function who({ agent, intent, branch, worktree }: Colleague): string {
  return `${agent} ${shortId(intent)} ${branch ? `on ${branch}` : `in ${worktree}`}`;
}
