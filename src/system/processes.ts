// Looking at other processes, and signalling them.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { ProcessIdentity } from "../intents/intent.ts";

export interface ProcessFacts {
  /** Dead, though its parent has not collected it yet. */
  zombie: boolean;
  isSuspended: boolean;
  started: string;
  /** Its group is its terminal's foreground group, or it has no terminal. */
  inForeground: boolean;
  ignoresSuspend: boolean;
}

export interface ProcessCommandLine {
  words: string[];
  /** Its working folder, which is unknown outside Linux. */
  cwd?: string;
}

const SIGTSTP_BIT_ON_LINUX = 1n << 19n;

/**
 * A shell function that kills a process and its descendants. Each is stopped before its children are listed, so
 * that none is born in between.
 */
export const END_TREE = `end_tree() {
  kill -STOP "$1" || return
  for descendant in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do end_tree "$descendant"; done
  kill -KILL "$1"
}`;

export function processFacts(pid: number): ProcessFacts | undefined {
  try {
    return process.platform === "linux" ? factsFromProc(pid) : factsFromPs(pid);
  } catch {
    return undefined;
  }
}

export function ownIdentity(): ProcessIdentity {
  return identityOf(process.pid);
}

export function identityOf(pid: number): ProcessIdentity {
  return { pid, started: processFacts(pid)?.started ?? "" };
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  const facts = processFacts(pid);
  return facts !== undefined && !facts.zombie && facts.started === started;
}

/** The command lines of running processes that have this word as an argument. */
export function commandLinesWith(word: string): ProcessCommandLine[] {
  if (process.platform !== "linux") {
    const listing = execFileSync("/bin/ps", ["-xww", "-o", "args="], {
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    return commandLinesInListing(listing, word);
  }
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const words = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
        return words.includes(word) ? { words, cwd: readlinkSync(`/proc/${pid}/cwd`) } : [];
      } catch {
        // It has ended meanwhile.
        return [];
      }
    });
}

/**
 * Parses the lines of `ps` that hold `word`, up to that word. `ps` joins words with spaces, so all between one
 * option and the next is taken for one.
 */
export function commandLinesInListing(listing: string, word: string): ProcessCommandLine[] {
  return listing
    .split("\n")
    .filter((line) => line.includes(` ${word}`))
    .map((line) => line.slice(0, line.indexOf(` ${word}`)).split(/ (?=--?[a-z])|(?<= --?[a-z][\w-]*) /i))
    .map((words) => ({ words: [...words, word] }));
}

/** Signals a process, or a process group if `pid` is negative. One that has already gone is no error. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {}
}

/** Asks a process to end, and kills it if it has not within `graceMs`. */
export async function terminate(target: ProcessIdentity, graceMs: number): Promise<void> {
  if (!isAlive(target)) return;
  sendSignal(target.pid, "SIGTERM");
  // A suspended process only sees the request once it runs again.
  sendSignal(target.pid, "SIGCONT");
  const deadline = performance.now() + graceMs;
  while (isAlive(target) && performance.now() < deadline + graceMs) {
    if (performance.now() > deadline) sendSignal(target.pid, "SIGKILL");
    await sleep(20);
  }
}

/** Reads /proc. Field numbers are those of proc_pid_stat(5); the name in field 2 may hold spaces and brackets. */
function factsFromProc(pid: number): ProcessFacts {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  const fields = stat.slice(stat.lastIndexOf(") ") + 2).split(" ");
  const field = (number: number): string => fields[number - 3] ?? "0";
  return {
    zombie: field(3) === "Z" || field(3) === "X",
    isSuspended: field(3) === "T",
    started: field(22),
    inForeground: field(8) === "-1" || field(8) === field(5),
    ignoresSuspend: (BigInt(field(33)) & SIGTSTP_BIT_ON_LINUX) !== 0n,
  };
}

function factsFromPs(pid: number): ProcessFacts {
  const row = execFileSync("/bin/ps", ["-o", "state=,pgid=,tpgid=,lstart=", "-p", String(pid)], {
    encoding: "utf8",
    env: { LC_ALL: "C", TZ: "UTC" },
  });
  const [state = "", group, foreground, ...started] = row.trim().split(/\s+/);
  return {
    zombie: state.startsWith("Z"),
    isSuspended: state.startsWith("T"),
    started: started.join(" "),
    inForeground: Number(foreground) <= 0 || foreground === group,
    ignoresSuspend: false,
  };
}
