import type { Logger } from "pino";
import type { TeamDatabase } from "../postgres/database.ts";
import type { Metrics } from "./metrics.ts";
import type { Repositories } from "./repositories.ts";

/** What all parts of one team master process share. */
export interface Replica {
  database: TeamDatabase;
  team: string;
  /** tether's version. It is read once, as an upgrade replaces the files under a running process. */
  version: string;
  leaseMs: number;
  repositories: Repositories;
  metrics: Metrics;
  log: Logger;
  /** Aborted when it begins to shut down. */
  stop: AbortSignal;
}
