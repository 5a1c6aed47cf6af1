import { type Command, Option } from "commander";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { publishedAddress } from "../../protocol/address.ts";
import { noTeam } from "../../protocol/client.ts";
import { findMaster } from "../../protocol/on-demand.ts";
import type { OperationResult } from "../../protocol/operations.ts";
import { TIME_TO_END_MS } from "../../protocol/upgrade.ts";
import { isRunning, stopProcess } from "../../store/presence.ts";
import { detachedWorker } from "../../store/worker-lock.ts";
import { findWorkspace, openWorkspace } from "../../system/workspace.ts";
import { addCommand, addJsonCommand } from "../declarations.ts";
import { stopSignal } from "../stop-signal.ts";
import { type OutputOptions, print, printLines } from "../views/output.ts";
import { withMaster } from "../with-master.ts";

export function declare(program: Command): void {
  const master = addCommand(
    program,
    "master",
    "manage this clone's master, which otherwise starts by itself",
    "master status",
  );
  addJsonCommand(master, "start", "start it in the background, if it is not running", "master start").action(
    start,
  );
  addJsonCommand(
    master,
    "status",
    "say whether it is running; exits 69 if not",
    "master status --json",
  ).action(status);
  addCommand(master, "stop", "stop it, and the worker; no intent or job is lost", "master stop").action(stop);
  addCommand(master, "run", "run it in the foreground", "master run")
    .addOption(new Option("--on-demand <state-folder>").hideHelp())
    .action(runInForeground);
}

function start(options: OutputOptions): Promise<void> {
  return withMaster(async (master) => report(options, await master.connect()), noTeam);
}

async function status(options: OutputOptions): Promise<void> {
  const reached = await findMaster(await findWorkspace());
  reached?.connection.close();
  report(options, reached?.master);
  if (!reached) process.exitCode = ExitCode.masterUnreachable;
}

/** Stops the master by a signal, which also works on one that has hung or speaks another protocol. */
async function stop(): Promise<void> {
  const clone = await findWorkspace();
  const daemon = publishedAddress(clone)?.process;
  const wasRunning = daemon !== undefined && isRunning(clone, daemon);
  if (wasRunning) await stopProcess(clone, daemon, TIME_TO_END_MS);
  printLines([wasRunning ? `The master (pid ${daemon.pid}) has stopped.` : "No master is running."]);
  // The worker is stopped after the master, which would start another.
  const worker = detachedWorker(clone);
  if (!worker) return;
  await stopProcess(clone, worker, TIME_TO_END_MS);
  printLines([`The worker (pid ${worker.pid}) has stopped. Its jobs stay queued.`]);
}

/** `onDemand` is the clone's state folder, given when another command starts the master. */
async function runInForeground({ onDemand }: { onDemand?: string }): Promise<never> {
  const { runMaster } = await import("../../master/daemon/daemon.ts");
  const stop = stopSignal();
  const served = await runMaster(onDemand ? { stateFolder: onDemand } : await openWorkspace(), {
    exitWhenIdle: onDemand !== undefined,
    stop,
    onListening: (socketPath) =>
      printLines([`The master is listening on ${socketPath}: pid ${process.pid}.`]),
  });
  if (!served && !onDemand)
    throw new TetherError("this clone already has a master. Run `tether master stop` first.");
  process.exit(0);
}

function report(options: OutputOptions, master: OperationResult<"hello"> | undefined): void {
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
