import { existsSync } from "node:fs";
import { runWorker } from "../../memory/worker/worker.ts";
import { openLogger } from "../../system/logger.ts";
import { type Clone, databasePath, openWorkspace } from "../../system/workspace.ts";
import { stopSignal } from "../stop-signal.ts";
import { type OutputOptions, print, printLines } from "../views/output.ts";

/** `detached` is the clone's state folder, given when another command starts the worker. */
export async function worker(options: OutputOptions & { detached?: string }): Promise<never> {
  await (options.detached ? workDetached({ stateFolder: options.detached }) : workInForeground(options));
  process.exit(0);
}

async function workInForeground(options: OutputOptions): Promise<void> {
  const attempts = await runWorker(await openWorkspace(), {
    isDetached: false,
    stop: stopSignal(),
    report: (line) => printLines(options.json ? [] : [line]),
  });
  print(options, { attempts }, () => (attempts > 0 ? [] : ["No job is due. `tether jobs` lists them."]));
}

async function workDetached(clone: Clone): Promise<void> {
  // Opening the log would bring the folders of a deleted clone back.
  if (!existsSync(databasePath(clone))) return;
  const log = openLogger(clone, "worker");
  try {
    await runWorker(clone, { isDetached: true, stop: stopSignal(), report: (line) => log.info(line) });
  } catch (error) {
    log.error({ err: error }, "the worker failed");
  }
}
