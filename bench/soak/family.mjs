// The processes that belong to one soak, read from /proc and not through tether's own code.
import fs from "node:fs";

export class Family {
  #root;
  /** From each pid to its start time, as a pid may be used again. */
  #known = new Map();

  constructor(root) {
    this.#root = root;
  }

  adopt(pid) {
    const started = startOf(pid);
    if (started) this.#known.set(pid, started);
  }

  /** Call it often: a process whose parent has died can no longer be found through it. */
  adoptDescendants() {
    for (const [pid, started] of this.#known) {
      if (startOf(pid) !== started) this.#known.delete(pid);
      else for (const child of childrenOf(pid)) this.adopt(child);
    }
  }

  /** Also those that were never seen to start, but work in the sandbox or were given its path. */
  survivors() {
    const inSandbox = (pid) =>
      `${commandOf(pid)} ${orNothing(() => fs.readlinkSync(`/proc/${pid}/cwd`))}`.includes(`${this.#root}/`);
    for (const pid of fs.readdirSync("/proc").map(Number)) if (pid && inSandbox(pid)) this.adopt(pid);
    this.adoptDescendants();
    return [...this.#known.keys()].map((pid) => ({ pid, command: commandOf(pid) }));
  }

  killAll() {
    for (const { pid } of this.survivors()) kill({ pid, started: startOf(pid) });
  }
}

export function killMaster(sandbox) {
  const address = sandbox.read(".git/tether/master.json");
  return address !== undefined && kill(JSON.parse(address).process);
}

/** False if that process had already gone. */
export function kill({ pid, started }) {
  return startOf(pid) === started?.split("@")[0] && orNothing(() => process.kill(pid, "SIGKILL")) === true;
}

/** Nothing for a process that has ended. */
function startOf(pid) {
  const stat = orNothing(() => fs.readFileSync(`/proc/${pid}/stat`, "latin1"));
  const fields = stat.slice(stat.lastIndexOf(") ") + 2).split(" ");
  return stat && fields[0] !== "Z" ? fields[19] : undefined;
}

function childrenOf(pid) {
  const threads = orNothing(() => fs.readdirSync(`/proc/${pid}/task`)) || [];
  const listed = threads.map((id) => orNothing(() => fs.readFileSync(`/proc/${pid}/task/${id}/children`)));
  return listed.join(" ").split(" ").filter(Boolean).map(Number);
}

function commandOf(pid) {
  return orNothing(() => fs.readFileSync(`/proc/${pid}/cmdline`, "utf8")).replaceAll("\0", " ");
}

function orNothing(read) {
  try {
    return read();
  } catch {
    return "";
  }
}
