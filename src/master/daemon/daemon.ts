// The master's process: it takes the clone's lock, listens, and sweeps until it is stopped or idle.
import { dirname, join } from "node:path";
import { ExitCode, messageOf, TetherError } from "../../core/errors.ts";
import { explainFault } from "../../core/faults.ts";
import type { ProcessIdentity } from "../../intents/intent.ts";
import type { Wake } from "../../intents/moves/ledger.ts";
import { ThreadStore } from "../../memory/sqlite/thread-store.ts";
import { JobSweep } from "../../memory/worker/job-sweep.ts";
import { canBeFound, chooseSocketPath, publishAddress } from "../../protocol/address.ts";
import { PROTOCOL } from "../../protocol/operations.ts";
import { openRegistry } from "../../registry/open-registry.ts";
import { explainingFailures, openDatabase } from "../../store/database.ts";
import { fileSystemFault } from "../../store/file-system.ts";
import { type ProcessLock, tryProcessLock } from "../../store/process-lock.ts";
import { fileStamp, inodeOf } from "../../system/files.ts";
import { tetherVersion } from "../../system/installation.ts";
import { type Logger, openLogger } from "../../system/logger.ts";
import { isAlive, ownIdentity } from "../../system/processes.ts";
import { Wakeup } from "../../system/wakeup.ts";
import { type Clone, commonGitFolder, databasePath } from "../../system/workspace.ts";
import { KeptMarksStore } from "../../team/link/kept-marks-store.ts";
import { TeamCopyStore } from "../../team/link/team-copy-store.ts";
import { Histories } from "../snapshots/histories.ts";
import { Versions } from "../snapshots/versions.ts";
import { conceptStore } from "../sqlite/concept-store.ts";
import { sqliteCoordinationStore } from "../sqlite/coordination-store.ts";
import { LocalLedger } from "../sqlite/local-ledger.ts";
import { SnapshotStore } from "../sqlite/snapshot-store.ts";
import { LedgerRouter } from "./ledger-router.ts";
import { MasterServer } from "./server.ts";

const BUSY_SWEEP_MS = 250;
const QUIET_SWEEP_MS = 1000;
const EXIT_WHEN_IDLE_MS = 10 * 60_000;

export interface DaemonOptions {
  /** Whether to exit when long idle. A master started on demand does; one that the user runs stays. */
  exitWhenIdle: boolean;
  stop: AbortSignal;
  onListening(socketPath: string): void;
}

/** Serves the clone until told to stop. Returns false at once if it already has a master. */
export async function runMaster(clone: Clone, options: DaemonOptions): Promise<boolean> {
  const lockPath = join(clone.stateFolder, "master.lock");
  const lock = explainingFailures(lockPath, () => takeLock(lockPath));
  if (!lock) return false;
  const log = openLogger(clone, "master");
  try {
    await serve(clone, lockPath, log, options);
    return true;
  } catch (error) {
    log.error({ err: error }, "the master failed");
    throw error;
  } finally {
    lock.release();
  }
}

/** The master's lock, or nothing if another master has it. */
function takeLock(path: string): ProcessLock | undefined {
  const lock = tryProcessLock(path);
  const fault = lock ? undefined : fileSystemFault(dirname(path));
  if (fault) throw fault;
  return lock;
}

function cannotListen(socketPath: string, error: unknown): TetherError {
  return (
    explainFault(error) ??
    new TetherError(
      `cannot make the socket ${socketPath} (${messageOf(error)}). Set XDG_RUNTIME_DIR to a folder of ` +
        "yours on a local disk. If tether runs in a sandbox, let it use Unix sockets.",
      ExitCode.masterUnreachable,
    )
  );
}

async function serve(clone: Clone, lockPath: string, log: Logger, options: DaemonOptions): Promise<void> {
  const database = openDatabase(databasePath(clone));
  const wake: Wake = (intent) => server.wake(intent);
  const registry = openRegistry(clone, log);
  const disconnected = new Wakeup();
  const isConnected = (owner: ProcessIdentity): boolean => server.isConnected(owner);
  const isThere = (owner: ProcessIdentity): boolean => isConnected(owner) || isAlive(owner);
  const gitFolder = commonGitFolder(clone);
  const histories = new Histories({
    store: new SnapshotStore(database),
    versions: new Versions(clone.stateFolder),
    inGit: gitFolder !== undefined,
    isAlive: isThere,
    wake,
  });
  const router = new LedgerRouter({
    clone,
    localLedger: await LocalLedger.open(sqliteCoordinationStore(database), wake),
    marks: new KeptMarksStore(database),
    copies: new TeamCopyStore(database),
    concepts: conceptStore(database),
    registry,
    histories,
    gitFolder,
    log,
    wake,
    isAlive: isThere,
    threadOf: (intent) => new ThreadStore(database).ofIntent(intent),
  });
  const server: MasterServer = new MasterServer({
    greeting: { protocol: PROTOCOL, version: tetherVersion(), process: ownIdentity() },
    join: (joining) => router.join(joining),
    log,
    onDisconnect: () => disconnected.notify(),
  });
  const jobSweep = new JobSweep({ clone, database, log, now: Date.now, isConnected });
  const listen = async (): Promise<string> => {
    const socketPath = chooseSocketPath(clone);
    await server.listen(socketPath).catch((error) => {
      throw cannotListen(socketPath, error);
    });
    publishAddress(clone, socketPath);
    log.info({ socketPath }, "listening");
    return socketPath;
  };

  try {
    // A deleted lock file means a deleted clone, or that a second master could now start. And what is
    // written to a database that has been moved aside or replaced is lost.
    const stampOfFiles = (): string => `${fileStamp(lockPath)} ${inodeOf(databasePath(clone))}`;
    const stamp = stampOfFiles();
    await router.sweep();
    let socketPath = await listen();
    options.onListening(socketPath);

    let neededAt = Date.now();
    while (!options.stop.aborted && stampOfFiles() === stamp) {
      if (!canBeFound(clone, socketPath)) socketPath = await listen();
      await router.sweep();
      jobSweep.run();
      const seen = disconnected.count;
      // The death of a shim that is connected is heard at once.
      const mayLapse = router.liveIntents.some(
        ({ owner, idleUntil }) => idleUntil !== null || !isConnected(owner),
      );
      await disconnected.next(mayLapse ? BUSY_SWEEP_MS : QUIET_SWEEP_MS, options.stop);
      if (server.hasClients || router.liveIntents.length > 0 || disconnected.count > seen)
        neededAt = Date.now();
      if (options.exitWhenIdle && Date.now() - neededAt > EXIT_WHEN_IDLE_MS) break;
    }
    log.info("stopped");
  } finally {
    server.close();
    router.close();
    await registry.close();
    database.close();
  }
}
