// The lock that keeps the detached worker single, and the note of who has it.
import { join } from "node:path";
import type { ProcessIdentity } from "../intents/intent.ts";
import { readTextFile, writePrivateFile } from "../system/files.ts";
import { ownIdentity } from "../system/processes.ts";
import type { Clone } from "../system/workspace.ts";
import { isRunning } from "./presence.ts";
import { type ProcessLock, tryProcessLock } from "./process-lock.ts";

export function tryWorkerLock({ stateFolder }: Clone): ProcessLock | undefined {
  return tryProcessLock(join(stateFolder, "worker.lock"));
}

export function announceWorker({ stateFolder }: Clone): void {
  const { pid, started } = ownIdentity();
  writePrivateFile(join(stateFolder, "worker.pid"), `${pid}\n${started}\n`);
}

export function detachedWorker(clone: Clone): ProcessIdentity | undefined {
  const [pid, started = ""] = readTextFile(join(clone.stateFolder, "worker.pid"))?.split("\n") ?? [];
  const worker = { pid: Number(pid), started };
  return pid && isRunning(clone, worker) ? worker : undefined;
}
