import { type Address, createListener } from "../../team/server/listener.ts";
import { serveTeam } from "../../team/server/serve.ts";
import { stopSignal } from "../stop-signal.ts";
import { printLines } from "../views/output.ts";
import { type DatabaseOption, databaseUrlOf } from "./team-database.ts";

export async function serve(options: Address & DatabaseOption & { lease: number }): Promise<void> {
  const server = createListener(options);
  await serveTeam({
    server,
    address: options,
    databaseUrl: databaseUrlOf(options),
    leaseMs: Math.round(options.lease * 1000),
    stop: stopSignal(),
    onServing: (url) => printLines([url]),
  });
  // Whatever has not closed by now never will.
  process.exit(0);
}
