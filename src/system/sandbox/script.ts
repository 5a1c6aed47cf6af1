// Runs one shell script under a supervisor, which ends all that the script started.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import type { Duplex } from "node:stream";
import { pathWithSystemTools } from "../executable.ts";
import { withoutOwnSecrets } from "../own-secrets.ts";
import { END_TREE, sendSignal } from "../processes.ts";
import { ScriptOutput } from "./output.ts";
import { findProgram } from "./programs.ts";

export interface ShellResult {
  ending: "exited" | "timed out" | "aborted" | "not started";
  /** The exit status, which is 128 + n for a signal. Null unless it exited. */
  exitCode: number | null;
  /** stdout and stderr, in order. For "not started", why. */
  output: string;
  durationMs: number;
}

export interface ScriptOptions {
  timeoutMs: number;
  stdin?: string;
  signal?: AbortSignal;
}

export interface ScriptLaunch {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The words that go before the shell's, to confine it. */
  prefix: string[];
}

/**
 * Shell code that reads the script, which may be too long for an argument, and answers to show that the sandbox
 * has started.
 */
const RUN_SCRIPT = 'eval "$(PATH=/usr/bin:/bin:$PATH; cat <&4 && echo >&4)" 4<&-';
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** How long the supervisor has to clear up before it is killed, as it may itself have been stopped. */
const CLEARING_UP_MS = 3000;

export function notStarted(why: string): ShellResult {
  return { ending: "not started", exitCode: null, output: why, durationMs: 0 };
}

/** Runs the script to its end. Rejects if not even the supervisor can be started. */
export async function runScript(
  script: string,
  launch: ScriptLaunch,
  options: ScriptOptions,
): Promise<ShellResult> {
  const { timeoutMs, stdin, signal } = options;
  if (signal?.aborted) return { ending: "aborted", exitCode: null, output: "", durationMs: 0 };
  if (!existsSync(launch.cwd)) return notStarted(`the folder ${launch.cwd} does not exist`);

  const began = performance.now();
  const mark = randomBytes(8).toString("hex");
  const bash = findProgram("bash", launch.env.PATH, "/usr/bin:/bin");
  // Under ssh, bash reads ~/.bashrc even for a script, and that may export the keys again.
  const shell = bash ? [bash, "--norc", "-c", RUN_SCRIPT, "bash"] : ["/bin/sh", "-c", RUN_SCRIPT, "sh"];
  const command = [...launch.prefix, ...shell];
  const args = [
    "-c",
    supervisor(mark, stdin !== undefined),
    "tether-script",
    launch.env.PATH ?? "",
    ...command,
  ];
  const child = spawn("/bin/sh", args, {
    cwd: launch.cwd,
    env: { ...withoutOwnSecrets(launch.env), PATH: pathWithSystemTools() },
    detached: true,
    stdio: [stdin === undefined ? "ignore" : "pipe", "pipe", "ignore", "pipe", "pipe"],
  });
  await new Promise((resolve, reject) => child.on("spawn", resolve).on("error", reject));
  const [controlPipe, source] = child.stdio.slice(3) as [Duplex, Duplex];
  for (const stream of child.stdio) stream?.on("error", () => {});

  const output = new ScriptOutput(mark);
  let hasStarted = false;
  let cutShort: "timed out" | "aborted" | undefined;
  let lastResort: NodeJS.Timeout | undefined;
  const end = (reason?: typeof cutShort): void => {
    if (lastResort) return;
    cutShort = reason;
    controlPipe.end();
    lastResort = setTimeout(() => {
      if (child.pid) sendSignal(-child.pid, "SIGKILL");
      for (const stream of child.stdio) stream?.destroy();
    }, CLEARING_UP_MS);
  };
  const abort = (): void => end("aborted");
  const limit = setTimeout(end, Math.min(timeoutMs, LONGEST_TIMER_MS), "timed out");
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();

  child.stdin?.end(stdin);
  controlPipe.resume();
  source.end(script).on("data", () => {
    hasStarted = true;
  });
  child.stdout?.on("data", (chunk: Buffer) => {
    output.add(chunk);
    if (output.status !== undefined) end();
  });
  child.on("exit", () => end());
  await new Promise((resolve) => child.on("close", resolve));
  clearTimeout(limit);
  clearTimeout(lastResort);
  signal?.removeEventListener("abort", abort);

  const rest = { output: output.text(), durationMs: Math.round(performance.now() - began) };
  if (cutShort) return { ending: cutShort, exitCode: null, ...rest };
  if (!hasStarted) return notStarted(rest.output.trim() || `${command[0]} ended before it ran anything`);
  const exitCode = output.status ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"];
  return { ending: "exited", exitCode, ...rest };
}

/**
 * The shell code around every script. It runs outside the sandbox, given the script's PATH and then the command.
 * Descriptor 3 is a control pipe from tether, and 4 brings the script.
 *
 * When that pipe closes, by tether's choice or by its death, everything goes: descendants, the process
 * group, and orphans that have left the group, which are known by the mark in their environment.
 *
 * `cat` gives the script real pipes, as /dev/stdout cannot be opened on the sockets that Node provides. The
 * status follows the output down the same pipe, so that it shows where the output ends even if a background
 * process keeps the pipe open.
 */
function supervisor(mark: string, hasInput: boolean): string {
  return `
${END_TREE}
end_all() {
  end_tree $$
  for file in $(grep -l TETHER_SCRIPT_${mark}= /proc/[0-9]*/environ); do
    file=\${file#/proc/}
    end_tree "\${file%/*}"
  done
  kill -KILL 0
}
trap '' HUP INT TERM
( { read -r _ <&3; end_all; } >/dev/null 4<&- & )
exec 3<&-
${hasInput ? "cat 4<&- | " : ""}{
  (trap - HUP INT TERM; export PATH="$1" TETHER_SCRIPT_${mark}=1; shift; exec "$@" 2>&1)
  printf '\\000%s%03d' ${mark} $?
} | cat 4<&-
`;
}
