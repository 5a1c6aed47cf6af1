import { existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import type Pino from "pino";
import { redact } from "../core/redaction.ts";
import type { Clone } from "./workspace.ts";

export type Logger = Pick<Pino.Logger, Level>;

type Level = "info" | "warn" | "error";
type LogName = "master" | "shim" | "worker";

const ROTATE_AT_BYTES = 5 * 1024 * 1024;
/** The open loggers, by path. A library user's process runs many sessions, and each logger keeps its file open. */
const opened = new Map<string, Logger>();

export function logPath({ stateFolder }: Clone, name: LogName): string {
  return join(stateFolder, "logs", `${name}.log`);
}

/** A logger that writes to a file, never to the agent's terminal. An entry that cannot be written is dropped. */
export function openLogger(clone: Clone, name: LogName): Logger {
  const path = logPath(clone, name);
  // A log that has been deleted is begun again.
  if (!existsSync(path)) opened.delete(path);
  const at = (level: Level): Pino.LogFn =>
    ((...entry: Parameters<Pino.LogFn>) => {
      const logger = opened.get(path) ?? createLogger(path);
      if (logger) opened.set(path, logger);
      logger?.[level](...entry);
    }) as Pino.LogFn;
  return { info: at("info"), warn: at("warn"), error: at("error") };
}

/** Opens the log, rotating it if it is large. Undefined if it cannot be opened just now. */
function createLogger(path: string): Logger | undefined {
  try {
    // Loaded by the first entry, as most shims never make one.
    const pino = require("pino") as typeof Pino;
    // The clone may have been deleted by now, and must not come back.
    if (existsSync(join(path, "../.."))) mkdirSync(join(path, ".."), { recursive: true, mode: 0o700 });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_AT_BYTES)
      renameSync(path, `${path}.1`);
    const file = pino.destination({ dest: path, sync: true, mode: 0o600, maxLength: 1024 * 1024 });
    file.on("error", () => {});
    const hooks = { streamWrite: redact };
    return pino({ base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime, hooks }, file);
  } catch {
    return undefined;
  }
}
