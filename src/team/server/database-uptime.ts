import type { DatabaseStatus } from "../postgres/repository-rows.ts";

/**
 * How long this replica has had the database without a break. Until that is a whole lease, a lease may have
 * run out through no fault of its link.
 */
export class DatabaseUptime {
  private readonly leaseMs: number;
  private since = 0;
  private last: DatabaseStatus | undefined;

  constructor(leaseMs: number) {
    this.leaseMs = leaseMs;
  }

  note(status: DatabaseStatus): void {
    if (status.serverRun !== this.last?.serverRun || !this.followsClosely(status.now))
      this.since = status.now;
    this.last = status;
  }

  noteFailure(): void {
    this.last = undefined;
  }

  spansLeaseAt(now: number): boolean {
    return this.followsClosely(now) && now - this.since >= this.leaseMs;
  }

  /**
   * Whether `now` is soon after the last poll. A gap means that the replica or the database was frozen or
   * asleep, or that the clock has jumped.
   */
  private followsClosely(now: number): boolean {
    return this.last !== undefined && Math.abs(now - this.last.now) <= this.leaseMs / 2;
  }
}
