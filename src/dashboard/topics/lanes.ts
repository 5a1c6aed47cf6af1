// Turns the log's entries into the lanes of a timeline.
import type { IntentView } from "../../intents/intent-view.ts";
import { NO_INTENT } from "../../intents/log/entry.ts";
import type { Lane, LaneSpan, LogLine } from "../views.ts";

/** A lane for each intent, in the order in which they began. `current` has the latest words for those that count. */
export function lanesOf(log: LogLine[], current: IntentView[]): Lane[] {
  const lanes = new Map<string, Lane>();
  for (const line of log.filter(({ state }) => state !== NO_INTENT)) {
    const lane = lanes.get(line.intent) ?? blankLane(line.intent);
    lanes.set(line.intent, lane);
    if (line.event === "submit") Object.assign(lane, { summary: line.message, who: line.who });
    if (line.state !== "pending") enter(lane, stateAfter(line, lane.spans.at(-1)), line.at);
  }
  for (const { id, summary, developer } of current) {
    const lane = lanes.get(id);
    if (lane) Object.assign(lane, { summary, who: developer ?? lane.who });
  }
  return [...lanes.values()];
}

function blankLane(intent: string): Lane {
  return { intent, summary: null, who: null, spans: [] };
}

/** An intent's state after a line of the log, which itself calls an idle intent active. */
function stateAfter({ state, event }: LogLine, latest: LaneSpan | undefined): string {
  const staysIdle =
    latest?.state === "idle" && latest.to === null && event !== "resume" && event !== "continue";
  return state === "active" && (event === "idle" || staysIdle) ? "idle" : state;
}

function enter({ spans }: Lane, state: string, at: number): void {
  const latest = spans.at(-1);
  if (latest?.to === null && latest.state === state) return;
  // The clock may have been set back meanwhile.
  const from = Math.max(at, latest?.to ?? latest?.from ?? at);
  if (latest) latest.to ??= from;
  if (state === "active" || state === "idle" || state === "held" || state === "unmerged")
    spans.push({ state, from, to: null });
}
