// The figures of `tether stats`, as its JSON has them.

import { type QueueStats, queueStats } from "../../landing/queue/stats.ts";
import type { Records } from "../records.ts";
import { type CommandStats, type FrictionCounts, noFriction, tallyFriction } from "./friction.ts";
import type { HoldSpan, RunCounts, RunFilter, Spending } from "./stats-store.ts";
import { StatsStore } from "./stats-store.ts";

export interface Stats {
  models: ModelStats[];
  commands: CommandStats[];
  coordination: { holds: number; still_held: number; held_ms: number; overridden: number };
  queue: QueueStats;
}

export interface ModelStats extends RunCounts {
  unfinished: number;
  /** The share that passed, of the runs that have ended; null if none has. */
  pass_rate: number | null;
  steps: number;
  average_steps: number;
  tokens: { input: number; output: number; total: number; peak: number };
  friction: FrictionCounts;
}

const NOTHING_SPENT = { steps: 0, input: 0, output: 0, peak: 0 };

export function gatherStats(
  { database, sessions }: Pick<Records, "database" | "sessions">,
  filter: RunFilter,
  now: number,
): Stats {
  sessions.noticeDeaths();
  const store = new StatsStore(database, filter);
  return store.consistently(() => {
    const spending = new Map(store.spending().map((spent) => [spent.model, spent]));
    const { byModel, commands } = tallyFriction(store.friction());
    const models = store
      .runs()
      .map((counts) => modelStatsOf(counts, spending.get(counts.model), byModel.get(counts.model)));
    return { models, commands, coordination: sumHolds(store.holds(), now), queue: queueStats(database) };
  });
}

function modelStatsOf(
  counts: RunCounts,
  { steps, input, output, peak }: Omit<Spending, "model"> = NOTHING_SPENT,
  friction: FrictionCounts = noFriction(),
): ModelStats {
  const ended = counts.passed + counts.failed;
  return {
    ...counts,
    unfinished: counts.runs - ended,
    pass_rate: ended > 0 ? counts.passed / ended : null,
    steps,
    average_steps: steps / counts.runs,
    tokens: { input, output, total: input + output, peak },
    friction,
  };
}

function sumHolds(holds: HoldSpan[], now: number): Stats["coordination"] {
  return {
    holds: holds.length,
    still_held: holds.filter(({ until }) => until === null).length,
    // The clock may have been set back meanwhile.
    held_ms: holds.reduce((sum, { since, until }) => sum + Math.max(0, (until ?? now) - since), 0),
    overridden: holds.filter(({ endedBy }) => endedBy === "allow").length,
  };
}
