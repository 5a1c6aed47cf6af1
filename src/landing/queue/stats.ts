// What the queue has done in this clone, for `tether stats`.
import type { Database } from "../../store/sqlite.ts";
import { COMMIT_HOOKS } from "./entry.ts";

/** These names are public: add to them, and never change one. */
export interface QueueStats {
  /** The turns that moved the base branch, and those of them that were taken back. */
  landings: number;
  undone: number;
  /** Those of undone landings included. */
  branches_landed: number;
  gate_runs: number;
  /** How often a branch was turned down for each cause. */
  failed_gates: number;
  conflicts: number;
}

export function queueStats(database: Database): QueueStats {
  const select = database.prepare<[string], QueueStats>(`
    SELECT * FROM (
      SELECT total(record ->> 'before' != record ->> 'after') AS landings, total(record ->> 'isUndone') AS undone,
        total(record ->> 'gateRuns') AS gate_runs
      FROM landings
    ), (
      SELECT total(state IN ('landed', 'undone')) AS branches_landed,
        total(state = 'failed' AND record ->> '$.standing.gate' != ?) AS failed_gates,
        total(state = 'conflict') AS conflicts
      FROM queue_entries
    )`);
  return select.get(COMMIT_HOOKS) as QueueStats;
}
