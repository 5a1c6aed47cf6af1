// Finding the clone's master, and starting one if it has none.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import type * as z from "zod";
import { codeOf, ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { MIGRATION_TIMEOUT_MS } from "../store/database.ts";
import { markPresent } from "../store/presence.ts";
import { launcherPath } from "../system/installation.ts";
import { livenessOf, ownIdentity, processFacts } from "../system/processes.ts";
import { currentStateFolder } from "../system/state-folder.ts";
import { startDaemon } from "../system/subprocess.ts";
import type { Clone } from "../system/workspace.ts";
import { publishedAddress } from "./address.ts";
import { Connection, HungUp } from "./connection.ts";
import { openingOperations, PROTOCOL, wakeFrameSchema } from "./opening.ts";
import type { Operation, OperationResult, operations } from "./operations.ts";

const START_TIMEOUT_MS = 30_000;
const SLOW_START_MS = 1500;
const REPLY_TIMEOUT_MS = 10_000;
const POLL_MS = 15;
const RETRY_START_MS = 1000;
/** The error codes for no listener, or for one that died as we reached it. */
const NOBODY_THERE = ["ENOENT", "ECONNREFUSED", "ECONNRESET", "EPIPE"];

/** Called with an intent that should ask again, and with none when the connection is lost. */
type OnWake = (intent?: string) => void;

export interface MasterConnection {
  connection: Connection<typeof operations>;
  master: OperationResult<"hello">;
}

export function unreachable(why: string): TetherError {
  return new TetherError(
    `the master is unreachable: ${why}. Run \`tether doctor\`, or \`tether master stop\` to have it replaced.`,
    ExitCode.masterUnreachable,
  );
}

/** Throws if the master's process is suspended, as waiting for it again would only take as long again. */
export function requireNoSuspendedMaster(clone: Clone): void {
  const master = publishedAddress(clone)?.process;
  if (master && livenessOf(master) === "alive" && processFacts(master.pid)?.isSuspended)
    throw unreachable(`its process, ${master.pid}, is suspended`);
}

/** Connects to the master, if one is listening. One that listens but does not answer is an error. */
export async function findMaster(
  clone: Clone,
  onWake: OnWake = () => {},
): Promise<MasterConnection | undefined> {
  const address = publishedAddress(clone);
  if (!address) return undefined;
  try {
    const socket = new WebSocket("ws://master/", {
      createConnection: () => connect(address.socketPath),
      perMessageDeflate: false,
    });
    const connection = await Connection.open<typeof operations>(socket, {
      resultOf,
      replyTimeoutMs: REPLY_TIMEOUT_MS,
      onPush: (frame) => onWake(wakeFrameSchema.parse(frame).wake),
      onLost: () => onWake(),
    });
    const master = await connection.request("hello", { protocol: PROTOCOL, process: ownIdentity() });
    return { connection, master };
  } catch (error) {
    if (error instanceof HungUp || NOBODY_THERE.includes(codeOf(error) ?? "")) return undefined;
    throw unreachable(messageOf(error));
  }
}

async function resultOf(op: Operation): Promise<z.ZodType> {
  const opening: Partial<typeof operations> = openingOperations;
  return (opening[op] ?? (await import("./operations.ts")).operations[op]).result;
}

/**
 * Connects to the master, starting one if need be. Racing commands may each start one; the lock leaves one,
 * and all of them find it. If the state has moved, `clone` is updated, so that all who share it follow.
 */
export async function findOrStartMaster(clone: Clone, onWake: OnWake): Promise<MasterConnection> {
  const began = performance.now();
  let timeoutMs: number | undefined;
  let started: StartedMaster | undefined;
  try {
    while (performance.now() - began < (timeoutMs ?? START_TIMEOUT_MS)) {
      clone.stateFolder = currentStateFolder(clone);
      markPresent(clone);
      const reached = await findMaster(clone, onWake);
      if (reached) return reached;
      if (started?.failure)
        throw new TetherError(`the master cannot start: ${started.failure}`, ExitCode.masterUnreachable);
      // The one that held the lock may have been on its way out.
      if (!started || performance.now() - started.exitedAt > RETRY_START_MS) started = startMaster(clone);
      if (performance.now() - began > SLOW_START_MS) timeoutMs ??= await timeoutOfSlowStart(clone);
      await sleep(POLL_MS);
    }
    throw unreachable(`it did not start listening within ${(timeoutMs ?? START_TIMEOUT_MS) / 1000} s`);
  } finally {
    started?.detach();
  }
}

async function timeoutOfSlowStart(clone: Clone): Promise<number> {
  const { announceLongMigration } = await import("./upgrade.ts");
  return announceLongMigration(clone) ? MIGRATION_TIMEOUT_MS : START_TIMEOUT_MS;
}

interface StartedMaster {
  exitedAt: number;
  failure?: string;
  detach(): void;
}

function startMaster({ stateFolder }: Clone): StartedMaster {
  const { TETHER_WRAPPED: _session, ...env } = process.env;
  const args = [launcherPath, "master", "run", "--on-demand", stateFolder];
  const daemon = startDaemon({ file: process.execPath, args }, "/", env);
  const started: StartedMaster = {
    exitedAt: Number.POSITIVE_INFINITY,
    detach: () => {
      daemon.stderr?.destroy();
      daemon.unref();
    },
  };
  let said = "";
  daemon.stderr?.on("data", (text) => {
    said += text;
  });
  daemon.on("error", (error) => {
    started.failure = error.message;
  });
  daemon.on("close", (code) => {
    started.exitedAt = performance.now();
    if (code) started.failure = said.trim().replace(/^tether: /, "") || `it exited with status ${code}.`;
  });
  return started;
}
