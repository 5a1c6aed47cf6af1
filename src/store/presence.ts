// Whether a process of this clone still runs, even if it cannot be inspected: it is in another PID namespace, or
// `ps` is denied. Each holds the lock of a file in the state folder, which the kernel frees however it dies.
import { existsSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { ProcessIdentity } from "../intents/intent.ts";
import { inodeOf } from "../system/files.ts";
import { presenceFile, presenceFiles } from "../system/presence-files.ts";
import { livenessOf, ownIdentity, terminate } from "../system/processes.ts";
import type { Clone } from "../system/workspace.ts";
import { type ProcessLock, tryProcessLock } from "./process-lock.ts";
import type { Database } from "./sqlite.ts";

/** How long a process that has just been started has to take its lock. */
const TIME_TO_START_MS = 30_000;
/** A file this young may be one whose process is just about to lock it. */
const TIME_TO_LOCK_MS = 5000;

/** This process's locks, by file. They are held until it exits. */
const held = new Map<string, { lock: ProcessLock; inode: number | undefined }>();

export function isRunning(clone: Clone, process: ProcessIdentity): boolean {
  const liveness = livenessOf(process);
  return liveness === "unknown" ? isHeld(presenceFile(clone, process)) : liveness === "alive";
}

/** Whether a master, an agent or a command of tether's is running in the clone. */
export function isInUse(clone: Clone): boolean {
  return presenceFiles(clone).some(isHeld);
}

/** Ends a process of the clone. Throws if it runs where no signal of ours can reach it. */
export function stopProcess(clone: Clone, process: ProcessIdentity, graceMs: number): Promise<void> {
  return terminate(process, graceMs, () => isRunning(clone, process));
}

/** The clone that a database belongs to. */
export function cloneOf(database: Database): Clone {
  return { stateFolder: dirname(database.name) };
}

/** Shows that this process runs. Call it before its identity is stored, and again if the state folder is new. */
export function markPresent(clone: Clone): void {
  releaseDeleted();
  const file = presenceFile(clone, ownIdentity());
  if (held.has(file)) return;
  inFolderOf(file, () => {
    const lock = tryProcessLock(file);
    if (!lock) return;
    process.off("exit", removeOwnFiles).on("exit", removeOwnFiles);
    held.set(file, { lock, inode: inodeOf(file) });
    utimesSync(file, new Date(), new Date());
  });
}

/** Vouches for a child until it can mark itself present. The file's time, in the future, says how long. */
export function expectPresence(clone: Clone, child: ProcessIdentity): void {
  const file = presenceFile(clone, child);
  const deadline = new Date(Date.now() + TIME_TO_START_MS);
  inFolderOf(file, () => {
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
    utimesSync(file, deadline, deadline);
  });
}

/** Removes the files of processes that were killed. */
export function forgetAbsent(clone: Clone): void {
  for (const file of presenceFiles(clone)) {
    if (ageOf(file) > TIME_TO_LOCK_MS && !isHeld(file)) remove(file);
  }
}

/** Whether a process has the file's lock, or is about to. One that cannot be tried counts as held. */
function isHeld(file: string): boolean {
  try {
    if (!existsSync(file)) return false;
    if (ageOf(file) < -1) return true;
    const lock = tryProcessLock(file);
    lock?.release();
    return lock === undefined;
  } catch {
    return true;
  }
}

function ageOf(file: string): number {
  return Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

function inFolderOf(file: string, write: () => void): void {
  try {
    // Not recursively: a state folder that has been deleted must not come back.
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), { mode: 0o700 });
  } catch {
    // Another process has just made it, or `write` fails too.
  }
  try {
    write();
  } catch {
    // Where no file can be made, the database cannot be written either, and that failure is reported.
  }
}

function releaseDeleted(): void {
  for (const [file, { lock, inode }] of held) {
    if (inodeOf(file) === inode) continue;
    lock.release();
    held.delete(file);
  }
}

function removeOwnFiles(): void {
  for (const file of held.keys()) remove(file);
}

function remove(file: string): void {
  try {
    rmSync(file, { force: true });
  } catch {
    // It stays, unlocked, which says the same.
  }
}
