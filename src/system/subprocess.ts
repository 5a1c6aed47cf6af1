import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync, readdirSync } from "node:fs";
import { isatty } from "node:tty";
import type { Command } from "./executable.ts";
import { withoutOwnSecrets } from "./own-secrets.ts";
import { sendSignal } from "./processes.ts";

export interface SubprocessResult {
  /** The exit status. Null if a signal or the time limit ended it. */
  code: number | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

export interface SubprocessOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  timeoutMs: number;
  input?: string | Buffer;
  /** For a server: its input stays open until this accepts the output so far. Then it has a moment to quit. */
  isAnswered?(stdout: string): boolean;
  /** The encoding of its output. latin1 keeps one character to a byte. */
  encoding?: "utf8" | "latin1";
}

const TIME_TO_QUIT_MS = 2000;

/** Runs a program to its end, away from the terminal. Rejects only if it cannot be started. */
export function run({ file, args }: Command, options: SubprocessOptions): Promise<SubprocessResult> {
  const { cwd, timeoutMs, input, isAnswered, encoding = "utf8" } = options;
  const env = withoutOwnSecrets(options.env ?? process.env);
  return new Promise((resolve, reject) => {
    const stdin = input === undefined ? "ignore" : "pipe";
    const child = spawn(file, args, { cwd, env, detached: true, stdio: [stdin, "pipe", "pipe"] });
    // A program that ends without reading it all says why in its status.
    child.stdin?.on("error", () => {}).write(input);
    if (!isAnswered) child.stdin?.end();
    const output = { stdout: "", stderr: "" };
    const killAfter = (ms: number, timedOut: boolean): NodeJS.Timeout =>
      setTimeout(() => {
        if (child.pid) sendSignal(-child.pid, "SIGKILL");
        resolve({ code: null, timedOut, ...output });
      }, ms);
    let timer = killAfter(timeoutMs, true);
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding(encoding).on("data", (text: string) => {
        output[name] += text;
        if (child.stdin?.writableEnded || !isAnswered?.(output.stdout)) return;
        child.stdin?.end();
        clearTimeout(timer);
        timer = killAfter(TIME_TO_QUIT_MS, false);
      });
    }
    child.on("error", reject).on("close", (code) => {
      clearTimeout(timer);
      resolve({ code, timedOut: false, ...output });
    });
  });
}

/** Starts a process that outlives this one, with a pipe on stderr for why it could not start. */
export function startDaemon(
  { file, args }: Command,
  cwd: string,
  env: NodeJS.ProcessEnv,
  stdin: "ignore" | "pipe" = "ignore",
): ChildProcess {
  // node-pty's descriptor is inherited by every child, and a daemon holding it would keep the
  // terminal open for good. Node can only close a descriptor for a child by replacing it.
  const terminals = readdirSync("/dev/fd")
    .map(Number)
    .filter((descriptor) => descriptor > 2 && isatty(descriptor));
  const nothing = openSync("/dev/null", "r");
  const others = Array.from({ length: Math.max(2, ...terminals) - 2 }, (_, index) =>
    terminals.includes(index + 3) ? nothing : ("ignore" as const),
  );
  try {
    return spawn(file, args, {
      cwd,
      env: withoutOwnSecrets(env),
      detached: true,
      stdio: [stdin, "ignore", "pipe", ...others],
    });
  } finally {
    closeSync(nothing);
  }
}
