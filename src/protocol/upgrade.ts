// Taking a clone over from an earlier release, once none of its agents is left.
import type { ProcessIdentity } from "../intents/intent.ts";
import {
  awaitsLongMigration,
  hasEarlierFormat,
  inspectDatabase,
  requireReadyToMigrate,
} from "../store/database.ts";
import { requireNoEarlierAgents } from "../store/earlier-release.ts";
import { detachedWorker } from "../store/worker-lock.ts";
import { isAlive, terminate } from "../system/processes.ts";
import { tellUser } from "../system/stdio.ts";
import { type Clone, databasePath } from "../system/workspace.ts";
import { publishedAddress } from "./address.ts";

export const TIME_TO_END_MS = 3000;

/** Call before opening the database, so that it is not migrated under a master that still writes to it. */
export async function makeWayForMigration(clone: Clone): Promise<void> {
  // In this order: a master of this release migrates before it publishes its address.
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

/** Throws if agents still rely on it. Its intents and its worker's jobs are all in the database. */
export async function retireMaster(clone: Clone, master: ProcessIdentity): Promise<void> {
  if (!isAlive(master)) return;
  inspectDatabase(databasePath(clone), requireNoEarlierAgents);
  await terminate(master, TIME_TO_END_MS);
  const worker = detachedWorker(clone);
  if (worker) await terminate(worker, TIME_TO_END_MS);
}
