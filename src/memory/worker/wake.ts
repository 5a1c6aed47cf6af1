import { joinDatabase } from "../../store/database.ts";
import { tryWorkerLock } from "../../store/worker-lock.ts";
import { launcherPath } from "../../system/installation.ts";
import type { Logger } from "../../system/logger.ts";
import { startDaemon } from "../../system/subprocess.ts";
import { type Clone, databasePath } from "../../system/workspace.ts";
import { JobLeases } from "../sqlite/job-leases.ts";

const BUSY_MS = 50;

/** Starts a detached worker if a job is due and none will see to it. Never throws or waits. */
export function wakeWorker(clone: Clone, log: Logger): void {
  try {
    const database = joinDatabase(databasePath(clone), BUSY_MS);
    try {
      if (needsWorker(clone, new JobLeases(database), Date.now())) startWorker(clone, log);
    } finally {
      database.close();
    }
  } catch (error) {
    log.warn({ err: error }, "the worker could not be woken");
  }
}

/**
 * Whether a job is due that no worker will see. One that has the lock looks for jobs once more after releasing it,
 * so none is missed.
 */
export function needsWorker(clone: Clone, leases: JobLeases, dueBy: number): boolean {
  if ((leases.nextDue() ?? Number.POSITIVE_INFINITY) > dueBy) return false;
  const lock = tryWorkerLock(clone);
  lock?.release();
  return lock !== undefined || leases.isNeglected();
}

export function startWorker({ stateFolder }: Clone, log: Logger): void {
  const { TETHER_WRAPPED: _session, ...env } = process.env;
  const args = [launcherPath, "worker", "--detached", stateFolder];
  const worker = startDaemon({ file: process.execPath, args }, "/", env);
  worker.on("error", (error) => log.warn({ err: error }, "the worker could not be started"));
  worker.stderr?.destroy();
  worker.unref();
  log.info({ worker: worker.pid }, "started a worker");
}
