// The master's process: it takes the clone's lock, listens, and sweeps until it is stopped or idle.
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ExitCode, messageOf, TetherError } from "../../core/errors.ts";
import { explainFault } from "../../core/faults.ts";
import type { ProcessIdentity } from "../../intents/intent.ts";
import type { Wake } from "../../intents/moves/ledger.ts";
import { ThreadStore } from "../../memory/sqlite/thread-store.ts";
import { JobSweep } from "../../memory/worker/job-sweep.ts";
import { canBeFound, publishAddress } from "../../protocol/address.ts";
import { PROTOCOL } from "../../protocol/opening.ts";
import { openRegistry } from "../../registry/open-registry.ts";
import { explainingFailures, openDatabase } from "../../store/database.ts";
import { fileSystemFault } from "../../store/file-system.ts";
import { forgetAbsent, isRunning, markPresent } from "../../store/presence.ts";
import { type ProcessLock, tryProcessLock } from "../../store/process-lock.ts";
import { SessionStore } from "../../store/session-store.ts";
import { awaitRescue } from "../../system/earlier-state.ts";
import { tetherVersion } from "../../system/installation.ts";
import { type Logger, openLogger } from "../../system/logger.ts";
import { ownIdentity } from "../../system/processes.ts";
import { chooseSocketPath } from "../../system/socket-path.ts";
import { StashMakers } from "../../system/stash-makers.ts";
import { currentStateFolder, holdsDatabase } from "../../system/state-folder.ts";
import { Wakeup } from "../../system/wakeup.ts";
import { type Clone, commonGitFolder, databasePath } from "../../system/workspace.ts";
import { KeptMarksStore } from "../../team/link/kept-marks-store.ts";
import { TeamCopyStore } from "../../team/link/team-copy-store.ts";
import { WaitingReportStore } from "../../team/link/waiting-report-store.ts";
import { Histories } from "../snapshots/histories.ts";
import { Versions } from "../snapshots/versions.ts";
import { commitStore } from "../sqlite/commit-store.ts";
import { conceptStore } from "../sqlite/concept-store.ts";
import { sqliteCoordinationStore } from "../sqlite/coordination-store.ts";
import { LocalLedger } from "../sqlite/local-ledger.ts";
import { SnapshotStore } from "../sqlite/snapshot-store.ts";
import { LedgerRouter } from "./ledger-router.ts";
import { MasterServer } from "./server.ts";
import { StateKeeper } from "./state-keeper.ts";

const BUSY_SWEEP_MS = 250;
const QUIET_SWEEP_MS = 1000;
const EXIT_WHEN_IDLE_MS = 10 * 60_000;
/** How long a deletion is given to finish. It may be of the whole clone, which must not come back. */
const TIME_TO_DELETE_MS = 300;

export interface DaemonOptions {
  /** Whether to exit when long idle. A master started on demand does; one that the user runs stays. */
  exitWhenIdle: boolean;
  stop: AbortSignal;
  onListening(socketPath: string): void;
}

/** Serves the clone until told to stop, wherever its state goes. Returns false at once if it already has a master. */
export async function runMaster(asked: Clone, options: DaemonOptions): Promise<boolean> {
  let hasServed = false;
  for (let clone: Clone | undefined = await withStateFolder(asked); clone; hasServed = true) {
    const lockPath = join(clone.stateFolder, "master.lock");
    const lock = explainingFailures(lockPath, () => takeLock(lockPath));
    if (!lock) break;
    const log = openLogger(clone, "master");
    try {
      clone = await serve(clone, lockPath, log, options);
    } catch (error) {
      log.error({ err: error }, "the master failed");
      throw error;
    } finally {
      lock.release();
    }
  }
  return hasServed;
}

/** The clone with a state folder. The command that asked for a master may have opened one that has gone since. */
async function withStateFolder(asked: Clone): Promise<Clone> {
  if (holdsDatabase(asked.stateFolder)) return asked;
  await awaitRescue(asked);
  const stateFolder = currentStateFolder(asked);
  if (existsSync(dirname(stateFolder))) mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
  return { stateFolder };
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

/** Serves one state folder. Returns the clone to serve next, if that folder has moved or been put back. */
async function serve(
  clone: Clone,
  lockPath: string,
  log: Logger,
  options: DaemonOptions,
): Promise<Clone | undefined> {
  const database = openDatabase(databasePath(clone));
  markPresent(clone);
  forgetAbsent(clone);
  const wake: Wake = (intent) => server.wake(intent);
  const registry = openRegistry(clone, log);
  const disconnected = new Wakeup();
  const isConnected = (owner: ProcessIdentity): boolean => server.isConnected(owner);
  const isThere = (owner: ProcessIdentity): boolean => isConnected(owner) || isRunning(clone, owner);
  const gitFolder = commonGitFolder(clone);
  const histories = new Histories({
    store: new SnapshotStore(database),
    versions: new Versions(clone.stateFolder),
    stashMakers: new StashMakers(clone),
    inGit: gitFolder !== undefined,
    isAlive: isThere,
    wake,
  });
  const router = new LedgerRouter({
    clone,
    localLedger: await LocalLedger.open(sqliteCoordinationStore(database), wake),
    marks: new KeptMarksStore(database),
    copies: new TeamCopyStore(database),
    reports: new WaitingReportStore(database),
    concepts: conceptStore(database),
    commits: commitStore(database),
    registry,
    histories,
    gitFolder,
    log,
    wake,
    isAlive: isThere,
    threadOf: (intent) => new ThreadStore(database).ofIntent(intent),
    rootOf: (session) => new SessionStore(database).find(session)?.rootId ?? session,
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
    const state = new StateKeeper(clone, lockPath, database);
    await state.look();
    await router.resumeReports();
    await router.sweep();
    let socketPath = await listen();
    options.onListening(socketPath);

    let neededAt = Date.now();
    while (!options.stop.aborted && state.isIntact) {
      if (!canBeFound(clone, socketPath)) socketPath = await listen();
      await router.sweep();
      jobSweep.run();
      const seen = disconnected.count;
      // The death of a shim that is connected is heard at once.
      const mayLapse = router.liveIntents.some(
        ({ owner, idleUntil }) => idleUntil !== null || !isConnected(owner),
      );
      await disconnected.next(mayLapse ? BUSY_SWEEP_MS : QUIET_SWEEP_MS, options.stop);
      if (
        server.hasClients ||
        router.liveIntents.length > 0 ||
        router.hasWaitingReports ||
        disconnected.count > seen
      )
        neededAt = Date.now();
      if (options.exitWhenIdle && Date.now() - neededAt > EXIT_WHEN_IDLE_MS) break;
      await state.look();
    }
    log.info("stopped");
    if (!options.stop.aborted && !state.isIntact) await sleep(TIME_TO_DELETE_MS);
    if (options.stop.aborted || !state.isGone) return undefined;
    const hasSessions = new SessionStore(database).anyUnderWay();
    if (router.liveIntents.length === 0 && !hasSessions) return undefined;
    // Nothing is awaited from here to the server's close, so no verdict is given that the copy lacks.
    return state.recover({ hasSessions });
  } finally {
    server.close();
    router.close();
    await registry.close();
    database.close();
  }
}
