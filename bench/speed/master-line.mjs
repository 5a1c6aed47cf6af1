// Speaks to a built master as shims do, with none of a shim's own work in the way.
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { WebSocket } from "ws";

/** Requests and replies over ws on a Unix socket. It emits the id of each intent that is woken. */
export class Line extends EventEmitter {
  #socket;
  #lastId = 0;

  static async open(socketPath) {
    const line = new Line();
    const options = { createConnection: () => connect(socketPath), perMessageDeflate: false };
    line.#socket = new WebSocket("ws://master/", options).on("message", (data) => {
      const frame = JSON.parse(data);
      line.emit(String(frame.wake ?? frame.id), frame);
    });
    line.#socket.on("close", () => line.emit("error", new Error("the connection was closed")));
    await once(line.#socket, "open");
    return line.setMaxListeners(0);
  }

  async request(op, params) {
    const id = ++this.#lastId;
    this.#socket.send(JSON.stringify({ id, op, params }));
    const [{ result, error }] = await once(this, String(id));
    if (error) throw new Error(`${op}: ${error.message}`);
    return result;
  }

  /** Asks again for as long as the master is busy. */
  async verdict(op, params) {
    for (;;) {
      const result = await this.request(op, params);
      if (result.verdict !== "busy") return result;
    }
  }

  close() {
    this.#socket.removeAllListeners("close").terminate();
  }
}

/** A line to the sandbox's master, which is started if need be. Each `shim` is taken for another process. */
export async function joinMaster(sandbox, shim = 0) {
  const addressFile = join(sandbox.repo, ".git/tether/master.json");
  if (!fs.existsSync(addressFile)) await sandbox.tether(["master", "start"]);
  const address = JSON.parse(fs.readFileSync(addressFile, "utf8"));
  const line = await Line.open(address.socketPath);
  sandbox.onClose(() => line.close());
  const owner = { pid: process.pid, started: `shim ${shim}` };
  // A master of another protocol still says which it speaks.
  const { protocol } = await line.request("hello", { protocol: 0, process: owner });
  await line.request("hello", { protocol, process: owner });
  await line.request("join", { user: "bench", team: null });
  return Object.assign(line, { owner, masterPid: address.process.pid });
}

/** The most memory that the master at the other end has had, in MB. */
export function peakMemoryOf({ masterPid }) {
  return Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${masterPid}/status`, "latin1"))[1]) / 1024;
}

export function contextOf(worktree) {
  return { worktree, cwd: worktree, editsAreSeen: true, sharedFiles: [], concepts: [] };
}

/** One agent's intent. */
export class Agent {
  id = randomUUID();

  constructor(line, { worktree, branch }, plan, { mayWait = false } = {}) {
    const claimant = { id: this.id, session: this.id, agent: "bench", worktree, branch, owner: line.owner };
    this.line = line;
    this.submission = { claimant, revision: 1, plan, alongside: [], context: contextOf(worktree), mayWait };
  }

  /** Of its plan, or of a change under it. */
  async verdict(change) {
    return (await this.line.verdict("admit", { ...this.submission, change })).verdict;
  }

  /** The change that would add a line to this file. Its versions are kept in `folder`. */
  draft(path, folder) {
    const { worktree } = this.submission.claimant;
    const call = randomUUID();
    const [before, after] = ["before", "after"].map((name) => join(folder, `${call}.${name}`));
    fs.copyFileSync(join(worktree, path), before);
    fs.writeFileSync(after, `${fs.readFileSync(before, "utf8")}// Edited in ${call}.\n`);
    return {
      call,
      edits: [{ worktree, path, before, after, overwrites: false }],
      discards: [],
      unseenIn: [],
    };
  }

  async write({ call, edits: [edit] }) {
    const { claimant, context } = this.submission;
    fs.copyFileSync(edit.after, join(edit.worktree, edit.path));
    const writes = [{ ...edit, kind: "announced" }];
    await this.line.request("changed", {
      intent: this.id,
      writes,
      over: [call],
      branch: claimant.branch,
      context,
    });
  }

  end() {
    return this.line.request("end", { intent: this.id, ending: "finished" });
  }

  /** Gives up its work too, so that nothing of it counts any longer. */
  release() {
    return this.line.request("release", { idPrefix: this.id });
  }
}

export function expectVerdict(verdict, expected) {
  if (verdict !== expected) throw new Error(`expected the verdict ${expected}, and got ${verdict}`);
}
