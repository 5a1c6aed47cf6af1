// Claims jobs until none is left, or none is due soon.
import { setTimeout as sleep } from "node:timers/promises";
import { shortId } from "../../core/text.ts";
import { openDatabase } from "../../store/database.ts";
import { markPresent } from "../../store/presence.ts";
import { announceWorker, tryWorkerLock } from "../../store/worker-lock.ts";
import { inodeOf } from "../../system/files.ts";
import { ownIdentity } from "../../system/processes.ts";
import { type Clone, databasePath } from "../../system/workspace.ts";
import { JobLeases } from "../sqlite/job-leases.ts";
import { attempt, type WorkerParts } from "./attempt.ts";

const POLL_MS = 250;
/** How long a worker waits for a job. One that is due later is left for the next worker. */
const LONGEST_WAIT_MS = 60_000;

export interface WorkerOptions {
  /** A detached worker gives way to another. One that the user runs does not. */
  isDetached: boolean;
  stop: AbortSignal;
  report(line: string): void;
}

/** Returns how many attempts it made. */
export async function runWorker(clone: Clone, { isDetached, stop, report }: WorkerOptions): Promise<number> {
  const path = databasePath(clone);
  const database = openDatabase(path);
  markPresent(clone);
  const inode = inodeOf(path);
  const deleted = new AbortController();
  const watch = setInterval(() => inodeOf(path) === inode || deleted.abort(), POLL_MS);
  const leases = new JobLeases(database);
  const parts = { clone, database, leases, stop: AbortSignal.any([stop, deleted.signal]) };
  try {
    return await (isDetached ? workAlone(parts, report) : work(parts, report));
  } finally {
    clearInterval(watch);
    database.close();
  }
}

async function workAlone(parts: WorkerParts, report: WorkerOptions["report"]): Promise<number> {
  let attempts = 0;
  // Looks again after letting go: whoever queued a job just now saw the lock held, and started nobody.
  while (hasWork(parts)) {
    const lock = tryWorkerLock(parts.clone);
    if (!lock && !parts.leases.isNeglected()) break;
    try {
      announceWorker(parts.clone);
      attempts += await work(parts, report);
    } finally {
      lock?.release();
    }
  }
  return attempts;
}

async function work(parts: WorkerParts, report: WorkerOptions["report"]): Promise<number> {
  const { leases } = parts;
  let attempts = 0;
  while (hasWork(parts)) {
    const lease = (leases.nextDue() ?? 0) <= Date.now() && leases.claim(ownIdentity());
    if (!lease) {
      await sleep(POLL_MS);
      continue;
    }
    attempts++;
    const job = `job ${shortId(lease.id)}`;
    report(`${job}: reading session ${shortId(lease.sessionId)} with ${lease.mode}`);
    report(`${job}: ${await attempt(parts, lease)}`);
  }
  return attempts;
}

function hasWork({ leases, stop }: WorkerParts): boolean {
  return !stop.aborted && (leases.nextDue() ?? Number.POSITIVE_INFINITY) <= Date.now() + LONGEST_WAIT_MS;
}
