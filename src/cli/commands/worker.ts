import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { type Clone, databasePath, openWorkspace } from "../../system/workspace.ts";
import { addJsonCommand } from "../declarations.ts";
import { stopSignal } from "../stop-signal.ts";
import { type OutputOptions, print, printLines } from "../views/output.ts";

export function declare(program: Command): void {
  addJsonCommand(program, "worker", "run the jobs that are due, which otherwise happens by itself", "worker")
    .addOption(new Option("--detached <state-folder>").hideHelp())
    .action(worker);
}

/** `detached` is the clone's state folder, given when another command starts the worker. */
async function worker(options: OutputOptions & { detached?: string }): Promise<never> {
  await (options.detached ? workDetached({ stateFolder: options.detached }) : workInForeground(options));
  process.exit(0);
}

async function workInForeground(options: OutputOptions): Promise<void> {
  const { runWorker } = await import("../../memory/worker/worker.ts");
  const attempts = await runWorker(await openWorkspace(), {
    isDetached: false,
    stop: stopSignal(),
    report: (line) => printLines(options.json ? [] : [line]),
  });
  print(options, { attempts }, () => (attempts > 0 ? [] : ["No job is due. `tether jobs` lists them."]));
}

async function workDetached(clone: Clone): Promise<void> {
  const { runWorker } = await import("../../memory/worker/worker.ts");
  const { openLogger } = await import("../../system/logger.ts");
  // Opening the log would bring the folders of a deleted clone back.
  if (!existsSync(databasePath(clone))) return;
  const log = openLogger(clone, "worker");
  try {
    await runWorker(clone, { isDetached: true, stop: stopSignal(), report: (line) => log.info(line) });
  } catch (error) {
    log.error({ err: error }, "the worker failed");
  }
}
