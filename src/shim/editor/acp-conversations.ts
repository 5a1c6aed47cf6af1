// An editor puts all its conversations into one agent's process, where they would share one intent and never hold each
// other. So the shim's own agent takes one, and each further one gets a `tether wrap` of its own, in its own folder.
import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { messageOf } from "../../core/errors.ts";
import { nameSet } from "../../core/text.ts";
import { type AcpMessage, lineOf, messageOn, type RequestId } from "./acp-messages.ts";
import { readLines, writeToEditor } from "./lines.ts";

/** The requests that every agent must have had before it opens a conversation. */
const GREETINGS = nameSet("initialize authenticate");
const OPENINGS = nameSet("session/new session/fork session/load session/resume");
const INTERNAL_ERROR = -32603;

/** An agent, as far as the editor's messages go. */
interface Peer {
  send(message: AcpMessage): void;
  end?(): void;
  hasGone?: boolean;
}

export class AcpConversations {
  private readonly own: Peer;
  private readonly env: NodeJS.ProcessEnv;
  private readonly greetings = new Map<string, AcpMessage>();
  /** The agents that have a conversation, with its id once that is known. */
  private readonly taken = new Map<Peer, string | null | undefined>();
  /** The requests that await a response: the editor's, and the agents' by the id under which the editor has them. */
  private readonly ofEditor = new Map<RequestId, { peer: Peer; method: string; opens: boolean }>();
  private readonly ofAgents = new Map<RequestId, { peer: Peer; id: RequestId }>();
  private requests = 0;

  constructor(own: Peer, env: NodeJS.ProcessEnv) {
    this.own = own;
    this.env = env;
  }

  fromEditor(message: AcpMessage): void {
    const { id, method, params } = message;
    if (!method) {
      const request = this.ofAgents.get(id ?? "");
      this.ofAgents.delete(id ?? "");
      request?.peer.send({ ...message, id: request.id });
      return;
    }
    if (GREETINGS.has(method)) this.greetings.set(method, message);
    const conversation = method === "session/fork" ? undefined : params?.sessionId;
    const known = this.peerWith(conversation) ?? this.ofEditor.get(params?.requestId ?? "")?.peer;
    const opens = OPENINGS.has(method) && (!known || known.hasGone === true);
    const peer = opens ? this.freePeerIn(params?.cwd ?? process.cwd()) : (known ?? this.own);
    if (opens) this.taken.set(peer, conversation);
    if (id !== undefined) this.ofEditor.set(id, { peer, method, opens });
    peer.send(message);
  }

  fromOwnAgent(message: AcpMessage): void {
    this.toEditor(this.own, message);
  }

  close(): void {
    for (const peer of this.taken.keys()) peer.end?.();
  }

  private toEditor(peer: Peer, message: AcpMessage): void {
    const { id, method, params } = message;
    if (id !== undefined && method) {
      // Each agent numbers its own requests, so those numbers would clash.
      message.id = ++this.requests;
      this.ofAgents.set(message.id, { peer, id });
    } else if (id !== undefined) this.noteResponse(id, message);
    else if (method === "$/cancel_request" && params)
      params.requestId =
        [...this.ofAgents].find(([, its]) => its.peer === peer && its.id === params.requestId)?.[0] ?? 0;
    writeToEditor(lineOf(message));
  }

  private noteResponse(id: RequestId, { result, error }: AcpMessage): void {
    const request = this.ofEditor.get(id);
    if (!request) return;
    const { peer, method, opens } = request;
    this.ofEditor.delete(id);
    if (error ? opens : method === "session/close") {
      this.taken.delete(peer);
      peer.end?.();
    } else if (opens && result?.sessionId) this.taken.set(peer, result.sessionId);
  }

  private peerWith(conversation: string | null | undefined): Peer | undefined {
    return conversation ? [...this.taken].findLast(([, its]) => its === conversation)?.[0] : undefined;
  }

  private freePeerIn(cwd: string): Peer {
    return !this.taken.has(this.own) && isCurrentFolder(cwd) ? this.own : this.startPeer(cwd);
  }

  /** Runs this very command again, and greets it as the editor greeted this one. */
  private startPeer(cwd: string): Peer {
    const env = { ...this.env, PWD: cwd };
    const child = spawn(process.execPath, process.argv.slice(1), {
      cwd,
      env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    const write = (message: AcpMessage): void => void child.stdin.write(`${lineOf(message)}\n`);
    const greetings = [...this.greetings.values()];
    const waiting: AcpMessage[] = [];
    const greetOrBegin = (): void => {
      for (const message of greetings[0] ? [greetings[0]] : waiting.splice(0)) write(message);
    };
    const peer: Peer = {
      send: (message) =>
        greetings.length > 0 && message.method ? void waiting.push(message) : write(message),
      end: () => child.stdin.end(),
    };

    readLines(child.stdout, (line) => {
      const message = messageOn(line);
      if (!message) writeToEditor(line);
      else if (message.method || greetings.length === 0) this.toEditor(peer, message);
      else {
        greetings.shift();
        greetOrBegin();
      }
    });
    child.stdin.on("error", () => {});
    child.on("error", (error) => this.lose(peer, `it cannot be started in ${cwd} (${messageOf(error)})`));
    child.on("close", (code, signal) => this.lose(peer, `it ended with ${signal ?? `status ${code}`}`));
    greetOrBegin();
    return peer;
  }

  /** Fails all that is or will be asked of an agent that has gone. */
  private lose(peer: Peer, why: string): void {
    const message = `tether: this conversation has no agent, as ${why}. See the editor's log of the agent, and start another.`;
    const fail = (id: RequestId): void => {
      this.ofEditor.delete(id);
      writeToEditor(lineOf({ id, error: { code: INTERNAL_ERROR, message } }));
    };
    for (const [id, request] of this.ofEditor) if (request.peer === peer) fail(id);
    peer.hasGone = true;
    peer.send = ({ id, method }) => void (id !== undefined && method && fail(id));
  }
}

/** Paths cannot tell: on macOS one in another case is the same folder, and each new process would start the next. */
function isCurrentFolder(path: string): boolean {
  try {
    const [given, current] = [statSync(path), statSync(".")];
    return given.dev === current.dev && given.ino === current.ino;
  } catch {
    return false;
  }
}
