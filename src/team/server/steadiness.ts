import type { Pulse } from "../postgres/repository-rows.ts";

/** Whether this replica has had the database for a whole lease. Until then, a lease may have run out through no fault of its holder. */
export class Steadiness {
  private readonly leaseMs: number;
  private since = 0;
  private last: Pulse | undefined;

  constructor(leaseMs: number) {
    this.leaseMs = leaseMs;
  }

  note(pulse: Pulse): void {
    if (pulse.serverRun !== this.last?.serverRun || !this.followsClosely(pulse.now)) this.since = pulse.now;
    this.last = pulse;
  }

  noteFailure(): void {
    this.last = undefined;
  }

  holdsAt(now: number): boolean {
    return this.followsClosely(now) && now - this.since >= this.leaseMs;
  }

  /** A gap means that one of the two was frozen or asleep, or that the clock has jumped. */
  private followsClosely(now: number): boolean {
    return this.last !== undefined && Math.abs(now - this.last.now) <= this.leaseMs / 2;
  }
}
