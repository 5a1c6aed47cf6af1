// Looking at other processes, and signalling them.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, TetherError } from "../core/errors.ts";
import type { ProcessIdentity } from "../intents/intent.ts";

export interface ProcessFacts {
  /** Dead, though its parent has not collected it yet. */
  zombie: boolean;
  isSuspended: boolean;
  started: string;
  parent: number;
  /** Its group is its terminal's foreground group, or it has no terminal. */
  inForeground: boolean;
  ignoresSuspend: boolean;
}

export interface ProcessCommandLine {
  words: string[];
  /** Its working folder, which is unknown outside Linux. */
  cwd?: string;
}

/** `unknown` is for a process in another PID namespace, and for one that this process may not inspect. */
export type Liveness = "alive" | "dead" | "unknown";

/** Stands for a start time or a PID namespace that could not be read. */
const UNSEEN = "unseen";
const SIGTSTP_BIT_ON_LINUX = 1n << 19n;

/**
 * Shell functions, of which `end_tree` kills a process and its descendants. Each is stopped before its children are
 * listed, so that none is born in between.
 */
export const END_TREE = `children_of() { cat /proc/"$1"/task/*/children || pgrep -P "$1"; }
end_tree() {
  kill -STOP "$1" || return
  for descendant in $(children_of "$1"); do end_tree "$descendant"; done
  kill -KILL "$1"
}`;

let own: ProcessIdentity | undefined;
let namespace: string | undefined;

/** The facts of a process in this PID namespace. Nothing if there is none, or it cannot be inspected. */
export function processFacts(pid: number): ProcessFacts | undefined {
  try {
    if (process.platform !== "linux") return factsFromPs(pid);
    if (pid === process.pid) return factsFromProc("self");
    // After `unshare --pid`, /proc may still show the outer namespace, whose numbers mean other processes.
    return readlinkSync("/proc/self") === String(process.pid) ? factsFromProc(pid) : undefined;
  } catch {
    return undefined;
  }
}

/** This process's parent, that one's parent and so on, as far as they can be inspected. */
export function ancestorPids(): number[] {
  const pids: number[] = [];
  for (let pid = process.ppid; pid > 0 && !pids.includes(pid); pid = processFacts(pid)?.parent ?? 0)
    pids.push(pid);
  return pids;
}

export function ownIdentity(): ProcessIdentity {
  own ??= identityOf(process.pid);
  return own;
}

/** The identity of a process in this PID namespace. Its `started` is `TIME@NAMESPACE`. */
export function identityOf(pid: number): ProcessIdentity {
  return { pid, started: `${processFacts(pid)?.started ?? `${UNSEEN}${Date.now()}`}@${ownNamespace()}` };
}

/** Whether a process may be alive: what cannot be inspected is not dead. For a clone's own, `isRunning` is exact. */
export function isAlive(identity: ProcessIdentity): boolean {
  return livenessOf(identity) !== "dead";
}

export function livenessOf(identity: ProcessIdentity): Liveness {
  if (!isInThisNamespace(identity)) return "unknown";
  const [time = ""] = identity.started.split("@");
  const facts = processFacts(identity.pid);
  if (!facts) return exists(identity.pid) ? "unknown" : "dead";
  if (facts.zombie) return "dead";
  if (time.startsWith(UNSEEN)) return "unknown";
  return facts.started === time ? "alive" : "dead";
}

/** A process in a file's name: `PID.NAMESPACE`. */
export function tagOf(identity: ProcessIdentity): string {
  return `${identity.pid}.${namespaceOf(identity) ?? ownNamespace()}`;
}

/** The liveness of whichever process has a tag's pid now. A tag of release 0.1.0 is the pid alone. */
export function livenessOfTag(tag: string): Liveness {
  const [pid, tagged] = tag.split(".");
  if (!isOwnNamespace(tagged)) return "unknown";
  return exists(Number(pid)) ? "alive" : "dead";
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

/**
 * Asks a process to end, and kills it if it has not within `graceMs`. A pid is signalled only while `isRunning`
 * proves that it is still that process's.
 */
export async function terminate(
  target: ProcessIdentity,
  graceMs: number,
  isRunning: () => boolean = () => livenessOf(target) === "alive",
): Promise<void> {
  if (!isRunning()) return;
  requireSignallable(target);
  sendSignal(target.pid, "SIGTERM");
  // A suspended process only sees the request once it runs again.
  sendSignal(target.pid, "SIGCONT");
  const deadline = performance.now() + graceMs;
  while (isRunning() && performance.now() < deadline + graceMs) {
    if (performance.now() > deadline) sendSignal(target.pid, "SIGKILL");
    await sleep(20);
  }
}

/** Throws if the process's pid means another process here, or this one may not signal it. */
export function requireSignallable(target: ProcessIdentity): void {
  if (isInThisNamespace(target) && probe(target.pid) !== "EPERM") return;
  throw new TetherError(
    `process ${target.pid} was not stopped: it cannot be signalled from here, as one of the two is in a ` +
      "container or a sandbox. Run this command where that process was started.",
  );
}

function isInThisNamespace(identity: ProcessIdentity): boolean {
  return isOwnNamespace(namespaceOf(identity));
}

/** Release 0.1.0 recorded no namespace, and knew only its own. */
function isOwnNamespace(name: string | undefined): boolean {
  return name === undefined || (name === ownNamespace() && name !== UNSEEN);
}

function namespaceOf({ started }: ProcessIdentity): string | undefined {
  return started.split("@")[1];
}

/** The number of this PID namespace, which no other has while it lasts. Only Linux has several. */
function ownNamespace(): string {
  try {
    namespace ??= process.platform === "linux" ? readlinkSync("/proc/self/ns/pid").replace(/\D/g, "") : "0";
  } catch {
    namespace = UNSEEN;
  }
  return namespace;
}

function exists(pid: number): boolean {
  return Number.isInteger(pid) && pid > 0 && probe(pid) !== "ESRCH";
}

/** The error that a signal to this pid would meet, if any. None is sent. */
function probe(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
    return undefined;
  } catch (error) {
    return codeOf(error);
  }
}

/** Reads /proc. Field numbers are those of proc_pid_stat(5); the name in field 2 may hold spaces and brackets. */
function factsFromProc(pid: number | "self"): ProcessFacts {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  const fields = stat.slice(stat.lastIndexOf(") ") + 2).split(" ");
  const field = (number: number): string => fields[number - 3] ?? "0";
  return {
    zombie: field(3) === "Z" || field(3) === "X",
    isSuspended: field(3) === "T",
    started: field(22),
    parent: Number(field(4)),
    inForeground: field(8) === "-1" || field(8) === field(5),
    ignoresSuspend: (BigInt(field(33)) & SIGTSTP_BIT_ON_LINUX) !== 0n,
  };
}

function factsFromPs(pid: number): ProcessFacts {
  const row = execFileSync("/bin/ps", ["-o", "state=,ppid=,pgid=,tpgid=,lstart=", "-p", String(pid)], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "ignore"],
    env: { LC_ALL: "C", TZ: "UTC" },
  });
  const [state = "", parent, group, foreground, ...started] = row.trim().split(/\s+/);
  return {
    zombie: state.startsWith("Z"),
    isSuspended: state.startsWith("T"),
    started: started.join(" "),
    parent: Number(parent),
    inForeground: Number(foreground) <= 0 || foreground === group,
    ignoresSuspend: false,
  };
}
