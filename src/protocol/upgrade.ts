// Taking a clone over from an earlier release, once none of its agents is left.
import type { ProcessIdentity } from "../intents/intent.ts";
import {
  awaitsLongMigration,
  hasEarlierFormat,
  inspectDatabase,
  requireReadyToMigrate,
} from "../store/database.ts";
import { requireNoEarlierAgents } from "../store/earlier-release.ts";
import { isRunning, stopProcess } from "../store/presence.ts";
import { detachedWorker } from "../store/worker-lock.ts";
import { tellUser } from "../system/stdio.ts";
import { type Clone, databasePath } from "../system/workspace.ts";
import { publishedAddress } from "./address.ts";

export const TIME_TO_END_MS = 3000;

/** Ends an earlier release's master. Call it before opening the database, which must not be migrated under that master. */
export async function makeWayForMigration(clone: Clone): Promise<void> {
  // The address is read first, because a master of this release migrates before it publishes its address.
  const master = publishedAddress(clone)?.process;
  if (master && hasEarlierFormat(databasePath(clone))) await retireMaster(clone, master);
}

/** Tells the user, and returns true, if the database is large and has yet to be migrated. */
export function announceLongMigration(clone: Clone): boolean {
  const path = databasePath(clone);
  if (!awaitsLongMigration(path)) return false;
  inspectDatabase(path, requireReadyToMigrate);
  tellUser("upgrading the database, which happens once and can take a minute.");
  return true;
}

/** Ends a master and its worker, whose intents and jobs are all in the database. Throws if agents still rely on it. */
export async function retireMaster(clone: Clone, master: ProcessIdentity): Promise<void> {
  if (!isRunning(clone, master)) return;
  inspectDatabase(databasePath(clone), requireNoEarlierAgents);
  await stopProcess(clone, master, TIME_TO_END_MS);
  const worker = detachedWorker(clone);
  if (worker) await stopProcess(clone, worker, TIME_TO_END_MS);
}
