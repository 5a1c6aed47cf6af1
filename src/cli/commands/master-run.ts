import { TetherError } from "../../core/errors.ts";
import { runMaster } from "../../master/daemon/daemon.ts";
import { openWorkspace } from "../../system/workspace.ts";
import { printLines } from "../views/output.ts";

/** `onDemand` is the clone's state folder, given when another command starts the master. */
export async function runInForeground({ onDemand }: { onDemand?: string }): Promise<never> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());

  const served = await runMaster(onDemand ? { stateFolder: onDemand } : await openWorkspace(), {
    exitWhenIdle: onDemand !== undefined,
    stop: stop.signal,
    onListening: (socketPath) =>
      printLines([`The master is listening on ${socketPath}: pid ${process.pid}.`]),
  });
  if (!served && !onDemand)
    throw new TetherError("this clone already has a master. Run `tether master stop` first.");
  process.exit(0);
}
