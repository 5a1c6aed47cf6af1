import { spawn } from "node:child_process";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import type { Command } from "../system/executable.ts";
import { sendSignal } from "../system/processes.ts";
import { tellUser } from "../system/stdio.ts";
import type { AgentPipes } from "./editor/editor.ts";
import { canRelay, type InputFilter, TerminalRelay } from "./terminal/relay.ts";
import { Watchdog } from "./watchdog.ts";

export const ENDING_SIGNALS: NodeJS.Signals[] = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];
const FORWARDED: NodeJS.Signals[] = [...ENDING_SIGNALS, "SIGUSR1", "SIGUSR2"];
const SENT_BY_KEYS: NodeJS.Signals[] = ["SIGINT", "SIGQUIT"];

export type ExitStatus = { code: number } | { signal: number };

export interface Child {
  exited: Promise<ExitStatus>;
  /** Whether the shim was signalled to end while the child ran, whatever the child made of that. */
  wasInterrupted(): boolean;
  kill(signal: NodeJS.Signals): void;
  /** Sends SIGTERM, and leaves none of its descendants running once it has ended. */
  terminate(): void;
  /** Writes a line to stderr while the child has the terminal. */
  tell(message: string): void;
  setTitle(title: string | undefined): void;
  /** Writes an escape sequence between those of the child. False if there is no relay to do that. */
  interject(sequence: string): boolean;
}

/**
 * Runs a command under a PTY if it has a terminal, and on our own descriptors if not. With `takePipes`, its input and
 * output are pipes, which that is given.
 */
export function startChild(
  command: Command,
  env: NodeJS.ProcessEnv,
  wordsIfShimIsKilled = "",
  inputFilter?: InputFilter,
  takePipes?: (pipes: AgentPipes) => void,
): Child {
  const watchdog = new Watchdog(wordsIfShimIsKilled);
  let relay: TerminalRelay | undefined;
  let pid: number | undefined;
  let wasInterrupted = false;
  const kill = (signal: NodeJS.Signals): void => void (pid && sendSignal(pid, signal));
  const forward = (signal: NodeJS.Signals): void => {
    wasInterrupted ||= ENDING_SIGNALS.includes(signal);
    // With no PTY between, the terminal has sent these to the child already.
    const sharesTerminal = !relay && [0, 1, 2].some(isatty);
    if (!(sharesTerminal && SENT_BY_KEYS.includes(signal))) kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);

  const ended = new Promise<ExitStatus>((resolve, reject) => {
    if (!takePipes && canRelay()) {
      relay = new TerminalRelay({
        command,
        env,
        inputFilter,
        onUndoing: (sequence) => watchdog.restoreTerminalWith(sequence),
        onExit: (code, signal) => resolve(signal ? { signal } : { code }),
      });
      pid = relay.pid;
    } else {
      const stdio = takePipes ? "pipe" : "inherit";
      const child = spawn(command.file, command.args, { env, stdio: [stdio, stdio, "inherit"] })
        .on("error", (error) =>
          reject(new TetherError(`cannot run ${command.file}: ${messageOf(error)}.`, ExitCode.cannotRun)),
        )
        .on("exit", (code, signal) =>
          resolve(signal ? { signal: constants.signals[signal] } : { code: code ?? 1 }),
        );
      pid = child.pid;
      // A child that ends without reading it all says why in its status.
      if (child.stdin && child.stdout)
        takePipes?.({ stdin: child.stdin.on("error", () => {}), stdout: child.stdout });
    }
  });
  if (pid) watchdog.watch(pid);

  return {
    exited: ended.finally(() => {
      pid = undefined;
      for (const signal of FORWARDED) process.off(signal, forward);
      return watchdog.dismiss();
    }),
    wasInterrupted: () => wasInterrupted,
    kill,
    terminate: () => pid && watchdog.terminate(),
    tell: (message) => tellUser(message, relay && pid ? "\r\n" : "\n"),
    setTitle: (title) => pid && relay?.setTitle(title),
    interject(sequence) {
      if (pid) relay?.interject(sequence);
      return relay !== undefined;
    },
  };
}

/** Does some work after the child has exited. Returns the signal that cut it short, if one did. */
export async function untilSignalled(
  work: (signal: AbortSignal) => Promise<void>,
): Promise<ExitStatus | undefined> {
  const interrupted = new AbortController();
  const interrupt = (signal: NodeJS.Signals): void =>
    interrupted.abort({ signal: constants.signals[signal] });
  for (const signal of ENDING_SIGNALS) process.on(signal, interrupt);
  try {
    await work(interrupted.signal);
    return interrupted.signal.reason;
  } finally {
    for (const signal of ENDING_SIGNALS) process.off(signal, interrupt);
  }
}

/** Ends this process as the child ended, so that a shell or a script cannot tell them apart. */
export function exitLike(status: ExitStatus): never {
  if ("code" in status) process.exit(status.code);
  // Node ignores SIGPIPE; adding a listener and removing it brings back the default, which is to die.
  const ignore = (): void => {};
  process.on("SIGPIPE", ignore).off("SIGPIPE", ignore);
  process.kill(process.pid, status.signal);
  process.exit(128 + status.signal);
}
