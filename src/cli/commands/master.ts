import { ExitCode } from "../../core/errors.ts";
import { publishedAddress } from "../../protocol/address.ts";
import { noTeam } from "../../protocol/client.ts";
import { findMaster } from "../../protocol/on-demand.ts";
import type { Result } from "../../protocol/operations.ts";
import { TIME_TO_END_MS } from "../../protocol/upgrade.ts";
import { detachedWorker } from "../../store/worker-lock.ts";
import { isAlive, terminate } from "../../system/processes.ts";
import { findWorkspace } from "../../system/workspace.ts";
import { type OutputOptions, print, printLines } from "../views/output.ts";
import { withMaster } from "../with-master.ts";

export function start(options: OutputOptions): Promise<void> {
  return withMaster(async (master) => report(options, await master.connect()), noTeam);
}

export async function status(options: OutputOptions): Promise<void> {
  const reached = await findMaster(await findWorkspace());
  reached?.connection.close();
  report(options, reached?.master);
  if (!reached) process.exitCode = ExitCode.masterUnreachable;
}

/** By signal, so that it also works on a master that has hung or speaks another protocol. */
export async function stop(): Promise<void> {
  const clone = await findWorkspace();
  const daemon = publishedAddress(clone)?.process;
  const isRunning = daemon !== undefined && isAlive(daemon);
  if (isRunning) await terminate(daemon, TIME_TO_END_MS);
  printLines([isRunning ? `The master (pid ${daemon.pid}) has stopped.` : "No master is running."]);
  // After the master, which would start another.
  const worker = detachedWorker(clone);
  if (!worker) return;
  await terminate(worker, TIME_TO_END_MS);
  printLines([`The worker (pid ${worker.pid}) has stopped. Its jobs stay queued.`]);
}

function report(options: OutputOptions, master: Result<"hello"> | undefined): void {
  const view = {
    running: master !== undefined,
    pid: master?.process.pid ?? null,
    version: master?.version ?? null,
  };
  print(options, view, () => [
    master
      ? `The master is running: pid ${view.pid}, tether ${view.version}.`
      : "No master is running. One starts when it is needed.",
  ]);
}
