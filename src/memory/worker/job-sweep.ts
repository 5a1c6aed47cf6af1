// The master's periodic look for what nobody else will notice: a crashed session, and a job that has come due.
import type { ProcessIdentity } from "../../intents/intent.ts";
import { SessionStore } from "../../store/session-store.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Logger } from "../../system/logger.ts";
import type { Clone } from "../../system/workspace.ts";
import { JobLeases } from "../sqlite/job-leases.ts";
import { needsWorker, startWorker } from "./wake.ts";

const EVERY_MS = 2000;
/**
 * How long a due job is left alone. A session that has just ended wakes a worker itself, and has the keys in its
 * environment.
 */
const GRACE_MS = 1500;
const PAUSE_MS = { first: 5000, longest: 10 * 60_000 };

export interface JobSweepParts {
  clone: Clone;
  database: Database;
  log: Logger;
  now(): number;
  isConnected(owner: ProcessIdentity): boolean;
}

export class JobSweep {
  private readonly parts: JobSweepParts;
  private sweptAt = 0;
  private startedAt = 0;
  /** The pause between starts of a worker. It doubles while jobs stay due, as they do if the worker cannot start. */
  private pauseMs = 0;

  constructor(parts: JobSweepParts) {
    this.parts = parts;
  }

  /** Sweeps, unless it has just done so. Never throws. */
  run(): void {
    const now = this.parts.now();
    if (Math.abs(now - this.sweptAt) < EVERY_MS) return;
    this.sweptAt = now;
    try {
      this.sweep(now);
    } catch (error) {
      this.parts.log.error({ err: error }, "jobs could not be swept");
    }
  }

  private sweep(now: number): void {
    const { clone, database, log, isConnected } = this.parts;
    new SessionStore(database).noticeDeaths(isConnected);
    const leases = new JobLeases(database);
    if ((leases.nextDue() ?? Number.POSITIVE_INFINITY) > now) this.pauseMs = 0;
    if (now < this.startedAt + this.pauseMs || !needsWorker(clone, leases, now - GRACE_MS)) return;
    this.startedAt = now;
    this.pauseMs = Math.min(this.pauseMs * 2 || PAUSE_MS.first, PAUSE_MS.longest);
    startWorker(clone, log);
  }
}
