// One replica of the team master, from its start to its shutdown.
import type { Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import pino from "pino";
import { redact } from "../../core/redaction.ts";
import { tetherVersion } from "../../system/installation.ts";
import { openTeamDatabase } from "../postgres/migrations.ts";
import { BackgroundTasks } from "./background-tasks.ts";
import { TeamEndpoint } from "./endpoint.ts";
import { type ListenAddress, startListening } from "./listener.ts";
import { Metrics } from "./metrics.ts";
import type { Replica } from "./replica.ts";
import { Repositories } from "./repositories.ts";

/** How long shutdown waits for a database or a client. A move that is cut short is sent again elsewhere. */
const SHUTDOWN_MS = 8000;

export interface TeamServerOptions {
  server: Server;
  address: ListenAddress;
  databaseUrl: string;
  leaseMs: number;
  stop: AbortSignal;
  onServing(url: string): void;
}

export async function serveTeam({
  server,
  address,
  databaseUrl,
  leaseMs,
  stop,
  onServing,
}: TeamServerOptions): Promise<void> {
  const { database, team } = await openTeamDatabase(databaseUrl);
  const log = pino(
    { base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime, hooks: { streamWrite: redact } },
    pino.destination({ dest: 2, sync: true }),
  );
  const repositories = new Repositories(database);
  const version = tetherVersion();
  const replica: Replica = {
    database,
    team,
    version,
    leaseMs,
    repositories,
    metrics: new Metrics(),
    log,
    stop,
  };
  const { links } = new TeamEndpoint(server, replica);
  const url = await startListening(server, address);
  server.on("error", (error) => log.warn({ cause: error.message }, "could not accept a connection"));
  log.info({ url, version }, "serving");
  onServing(url);

  void new BackgroundTasks(replica, links).run();
  if (!stop.aborted) await new Promise((resolve) => stop.addEventListener("abort", resolve));
  log.info({ links: links.size }, "shutting down");
  // It listens to the last, so that /healthz can say 503. New links are turned away.
  const finished = Promise.all([...links].map((link) => link.finish())).then(() => database.close());
  await Promise.race([finished, sleep(SHUTDOWN_MS)]);
  server.close();
}
