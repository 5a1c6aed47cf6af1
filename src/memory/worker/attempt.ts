// One attempt at one job, under its lease.
import { messageOf } from "../../core/errors.ts";
import { redact } from "../../core/redaction.ts";
import type { Database } from "../../store/sqlite.ts";
import { isSynthesisTurnedOff } from "../../system/settings/settings.ts";
import type { Clone } from "../../system/workspace.ts";
import { type AttemptEnding, type JobLeases, LEASE_MS, type Lease, LeaseLost } from "../sqlite/job-leases.ts";
import { PermanentFailure, Postponed } from "../synthesis/errors.ts";
import { synthesize } from "../synthesis/synthesize.ts";

const HEARTBEAT_MS = LEASE_MS / 12;

class TurnedOff extends Error {}

export interface WorkerParts {
  clone: Clone;
  database: Database;
  leases: JobLeases;
  stop: AbortSignal;
}

/** Returns what became of the job, in words. */
export async function attempt(parts: WorkerParts, lease: Lease): Promise<string> {
  const ending = await endingOf(parts, lease);
  try {
    const state = parts.leases.release(lease, ending);
    const outcome = state === "queued" ? "queued again" : state;
    return ending.kind === "done" ? outcome : `${outcome}: ${redact(ending.reason)}`;
  } catch (error) {
    if (error instanceof LeaseLost) return "left, as it was taken over or called off";
    throw error;
  }
}

async function endingOf({ database, leases, stop }: WorkerParts, lease: Lease): Promise<AttemptEnding> {
  const calledOff = new AbortController();
  const heartbeat = setInterval(() => {
    renewLease(leases, lease).catch((error) => {
      // A database that is busy now may be free at the next renewal.
      if (error instanceof LeaseLost || error instanceof TurnedOff) calledOff.abort(error);
    });
  }, HEARTBEAT_MS);
  try {
    await renewLease(leases, lease);
    await synthesize({
      database,
      sessionId: lease.sessionId,
      mode: lease.mode,
      signal: AbortSignal.any([stop, calledOff.signal]),
      commit: (write) => leases.commit(lease, write),
    });
    return { kind: "done" };
  } catch (thrown) {
    const error = calledOff.signal.reason ?? thrown;
    if (stop.aborted) return { kind: "postponed", reason: "its worker was stopped", until: Date.now() };
    const reason = messageOf(error);
    if (error instanceof TurnedOff) return { kind: "skipped", reason };
    if (error instanceof Postponed) return { kind: "postponed", reason, until: error.until };
    return { kind: error instanceof PermanentFailure ? "failed" : "retry", reason };
  } finally {
    clearInterval(heartbeat);
  }
}

async function renewLease(leases: JobLeases, lease: Lease): Promise<void> {
  leases.commit(lease);
  if (await isSynthesisTurnedOff()) throw new TurnedOff("synthesis was turned off");
}
