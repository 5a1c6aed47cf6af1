// Sums over the record and the log. Each is read from an index alone, so no step's output is ever loaded.
import type { Friction } from "../../store/record.ts";
import type { Database } from "../../store/sqlite.ts";

export interface RunFilter {
  model?: string;
  skill?: string;
  /** The most runs to count: of those that match, the last to start. */
  limit?: number;
}

export interface RunCounts {
  model: string;
  runs: number;
  passed: number;
  failed: number;
}

export interface Spending {
  model: string;
  steps: number;
  input: number;
  output: number;
  peak: number;
}

/** `gate` is the command of the gate that failed in this step. */
export type FrictionStep = [model: string, kind: Friction, toolCmd: string | null, gate: string | null];

export interface HoldSpan {
  since: number;
  /** When the hold ended; null while it lasts. */
  until: number | null;
  endedBy: string | null;
}

// These conditions repeat those of the partial indexes word for word, or SQLite would not use them.
const IS_RUN = "kind != 'pipeline' AND model IS NOT NULL";
const IS_FRICTION = "event_type NOT IN ('ok', 'completed')";
const RUNS = "sessions INDEXED BY runs_by_model";

export class StatsStore {
  private readonly database: Database;
  private readonly filter: RunFilter;
  private readonly isChosen: string;

  constructor(database: Database, { model, skill, limit }: RunFilter) {
    this.database = database;
    this.filter = { model, skill, limit };
    const matches = [IS_RUN, model !== undefined && "model = :model", skill !== undefined && "skill = :skill"]
      .filter(Boolean)
      .join(" AND ");
    const latest = `SELECT rowid AS place FROM sessions WHERE ${matches} ORDER BY rowid DESC LIMIT :limit`;
    this.isChosen =
      limit === undefined ? matches : `${matches} AND sessions.rowid >= (SELECT min(place) FROM (${latest}))`;
  }

  /** All that `read` reads is of one moment, whoever writes meanwhile. */
  consistently<T>(read: () => T): T {
    return this.database.transaction(read).deferred();
  }

  /** Each model's runs: the model with the most first, and equals by name. */
  runs(): RunCounts[] {
    return this.select(`
      SELECT model, count(*) AS runs, sum(state = 'COMPLETED') AS passed, sum(state = 'FAILED') AS failed
      FROM ${RUNS} WHERE ${this.isChosen} GROUP BY model ORDER BY runs DESC, model`);
  }

  /** Each model's steps and tokens. Leaves out a model whose runs have no steps. */
  spending(): Spending[] {
    return this.select(`
      SELECT model, count(*) AS steps, total(input_tokens) AS input, total(output_tokens) AS output,
        max(input_tokens + output_tokens) AS peak
      FROM ${RUNS} CROSS JOIN turns INDEXED BY turn_tokens ON session_id = id
      WHERE ${this.isChosen} GROUP BY model`);
  }

  friction(): FrictionStep[] {
    return this.database
      .prepare<RunFilter, FrictionStep>(`
        SELECT model, event_type, tool_cmd, CASE event_type WHEN 'gate_fail' THEN (
          SELECT command FROM evidence INDEXED BY failed_gates
          WHERE session_id = turns.session_id AND step = turns.step AND outcome != 'passed') END
        FROM ${RUNS} CROSS JOIN turns INDEXED BY turn_friction ON session_id = id
        WHERE ${this.isChosen} AND ${IS_FRICTION}`)
      .raw()
      .all(this.filter);
  }

  /**
   * A hold is logged again whenever its conflicts change, so the entries that have one ending are one hold.
   * With no filter this has every intent's, whether or not it has a run.
   */
  holds(): HoldSpan[] {
    return [...this.holdsIn("log"), ...this.holdsIn("team_log")];
  }

  private holdsIn(log: "log" | "team_log"): HoldSpan[] {
    // A run's intent has its id, or its pipeline's. Any other names its session.
    const owner = `coalesce(
      (SELECT id FROM sessions WHERE id = holds.intent),
      (SELECT record ->> 'session' FROM intents WHERE id = holds.intent),
      (SELECT session FROM team_intents WHERE id = holds.intent))`;
    const chosen = `${owner} IN (SELECT coalesce(root_id, id) FROM ${RUNS} WHERE ${this.isChosen})`;
    return this.select(`
      WITH holds AS (
        SELECT intent, min(at) AS since, (
          SELECT min(seq) FROM ${log}
          WHERE intent = hold.intent AND seq > hold.seq AND state NOT IN ('held', 'pending')) AS ending
        FROM ${log} AS hold WHERE event = 'hold' GROUP BY intent, ending)
      SELECT since, at AS until, event AS endedBy 
      FROM holds LEFT JOIN ${log} AS ended ON (ended.intent, seq) = (holds.intent, ending)
      ${isFiltering(this.filter) ? `WHERE ${chosen}` : ""}`);
  }

  /** The models or skills of all runs, whatever the filter. */
  namesOf(column: "model" | "skill"): string[] {
    return this.select<{ name: string }>(`
      SELECT DISTINCT ${column} AS name FROM sessions WHERE ${IS_RUN} AND name IS NOT NULL ORDER BY name`).map(
      ({ name }) => name,
    );
  }

  private select<Row>(sql: string): Row[] {
    return this.database.prepare<RunFilter, Row>(sql).all(this.filter);
  }
}

function isFiltering(filter: RunFilter): boolean {
  return Object.values(filter).some((value) => value !== undefined);
}
