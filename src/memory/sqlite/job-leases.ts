// A worker's lease on a job. Every write checks the lease's token, so one that was taken over changes nothing.
import { excerpt } from "../../core/excerpt.ts";
import type { ProcessIdentity } from "../../intents/intent.ts";
import { requireOwnFormat } from "../../store/database.ts";
import type { Job } from "../../store/job-store.ts";
import { cloneOf, isRunning } from "../../store/presence.ts";
import type { Database } from "../../store/sqlite.ts";
import type { SynthesisMode } from "../../system/settings/settings.ts";

export const LEASE_MS = 60_000;
/** The wait after each failed attempt but the last. */
export const BACKOFF_MS = [10_000, 60_000, 5 * 60_000];
export const MOST_ATTEMPTS = BACKOFF_MS.length + 1;
const REASON_LENGTH = 1000;

export interface Lease {
  id: string;
  sessionId: string;
  mode: Exclude<SynthesisMode, "off">;
  token: number;
  throughSeq: number;
}

export type AttemptEnding =
  | { kind: "done" }
  /** A `retry` spends the attempt, and `postponed` gives it back. */
  | { kind: "retry" | "failed" | "skipped"; reason: string }
  | { kind: "postponed"; reason: string; until: number };

export class LeaseLost extends Error {
  constructor() {
    super("the job is no longer this worker's");
  }
}

type Row = Lease & ProcessIdentity & Pick<Job, "state" | "attempts" | "dueAt">;

const SELECT = `
  SELECT id, session_id AS sessionId, mode, token, through_seq AS throughSeq, state, attempts, due_at AS dueAt,
    owner_pid AS pid, owner_started AS started
  FROM jobs`;

export class JobLeases {
  private readonly database: Database;
  private readonly environment: { now(): number; isAlive(owner: ProcessIdentity): boolean };

  constructor(
    database: Database,
    environment: JobLeases["environment"] = {
      now: Date.now,
      isAlive: (owner) => isRunning(cloneOf(database), owner),
    },
  ) {
    this.database = database;
    this.environment = environment;
  }

  /** When there will next be a job to claim, which may be in the past. Jobs under a live lease do not count. */
  nextDue(): number | undefined {
    const next = this.next();
    return next && (next.state === "running" ? 0 : next.dueAt);
  }

  /** Whether a job has long been due while nobody works on any, which means that the worker with the lock has hung. */
  isNeglected(): boolean {
    const isAnyLeased = this.running().some((job) => this.isLeased(job));
    return !isAnyLeased && (this.nextDue() ?? Number.POSITIVE_INFINITY) < this.environment.now() - LEASE_MS;
  }

  /**
   * Leases the next job that is due. The attempt counts from now, so that a job that kills its worker still comes to
   * an end.
   */
  claim(owner: ProcessIdentity): Lease | undefined {
    return this.atomically(() => {
      for (const job of this.running().filter((each) => !this.isLeased(each))) {
        const state = job.attempts < MOST_ATTEMPTS ? "queued" : "failed";
        this.set(job, { state, due_at: 0, reason: "its worker died or hung" });
      }
      const job = this.next();
      const now = this.environment.now();
      if (job?.state !== "queued" || job.dueAt > now) return undefined;
      const { id, sessionId, mode, throughSeq } = job;
      const token = job.token + 1;
      const leaseColumns = {
        owner_pid: owner.pid,
        owner_started: owner.started,
        token,
        due_at: now + LEASE_MS,
      };
      this.set(job, { ...leaseColumns, state: "running", attempts: job.attempts + 1 });
      return { id, sessionId, mode, token, throughSeq };
    });
  }

  /** Runs `write` in one transaction, and renews the lease. Throws `LeaseLost` instead if it is gone. */
  commit(lease: Lease, write: () => void = () => {}): void {
    this.atomically(() => {
      this.set(this.leasedJob(lease), { due_at: this.environment.now() + LEASE_MS });
      write();
    });
  }

  /** Ends an attempt, and returns the job's new state. Throws `LeaseLost` if the lease is gone. */
  release(lease: Lease, ending: AttemptEnding): Job["state"] {
    return this.atomically(() => {
      const job = this.leasedJob(lease);
      const reason = ending.kind === "done" ? null : excerpt(ending.reason, REASON_LENGTH);
      const next = this.after(job, lease, ending);
      this.set(job, { ...next, reason });
      return next.state;
    });
  }

  private after(job: Row, lease: Lease, ending: AttemptEnding): Pick<Job, "state"> & Record<string, unknown> {
    const now = this.environment.now();
    switch (ending.kind) {
      case "done":
        return job.throughSeq > lease.throughSeq ? { state: "queued", due_at: now } : { state: "done" };
      case "postponed":
        return { state: "queued", due_at: Math.ceil(ending.until), attempts: Math.max(0, job.attempts - 1) };
      case "retry": {
        const backoff = BACKOFF_MS[Math.max(0, job.attempts - 1)];
        return backoff === undefined ? { state: "failed" } : { state: "queued", due_at: now + backoff };
      }
      default:
        return { state: ending.kind };
    }
  }

  private next(): Row | undefined {
    const abandoned = this.running().find((job) => !this.isLeased(job));
    return abandoned ?? this.select("WHERE state = 'queued' ORDER BY due_at, rowid LIMIT 1")[0];
  }

  private running(): Row[] {
    return this.select("WHERE state = 'running'");
  }

  private isLeased(job: Row): boolean {
    return job.dueAt > this.environment.now() && this.environment.isAlive(job);
  }

  /** The job of this lease. One that has run out is still good until it is taken: a laptop that slept loses nothing. */
  private leasedJob({ id, token }: Lease): Row {
    const [job] = this.select("WHERE id = ? AND token = ? AND state = 'running'", id, token);
    if (!job) throw new LeaseLost();
    return job;
  }

  private select(clauses: string, ...parameters: unknown[]): Row[] {
    return this.database.prepare<unknown[], Row>(`${SELECT} ${clauses}`).all(...parameters);
  }

  private set({ id }: Row, columns: Record<string, unknown>): void {
    const assignments = Object.keys(columns).map((name) => `${name} = :${name}`);
    this.database
      .prepare(`UPDATE jobs SET ${assignments.join(", ")}, updated_at = :now WHERE id = :id`)
      .run({ ...columns, id, now: this.environment.now() });
  }

  private atomically<T>(work: () => T): T {
    return this.database
      .transaction(() => {
        requireOwnFormat(this.database);
        return work();
      })
      .immediate();
  }
}
