import { once } from "node:events";
import { connect } from "node:net";
import { WebSocket } from "ws";
import { messageOf, TetherError } from "../core/errors.ts";
import { ownIdentity } from "../system/processes.ts";
import {
  masterFrameSchema,
  type Operation,
  operations,
  type Params,
  PROTOCOL,
  type Result,
} from "./protocol.ts";

const REPLY_TIMEOUT_MS = 10_000;

/** The connection broke, stalled or carried nonsense. A fresh one may do better. */
export class ConnectionLost extends Error {}

/** Called when the master has news for an intent, and with none when the connection is lost. */
export type OnWake = (intent?: string) => void;

interface Awaited {
  accept(result: unknown): void;
  reject(error: Error): void;
}

/** One ws connection to a master. Anything unexpected on it ends it, and fails every open request. */
export class Connection {
  private readonly socket: WebSocket;
  private readonly awaited = new Map<number, Awaited>();
  private lastId = 0;
  private lost: ConnectionLost | undefined;

  static async open(socketPath: string, onWake: OnWake): Promise<[Connection, Result<"hello">]> {
    const connection = new Connection(socketPath, onWake);
    await connection.unlessStalled(once(connection.socket, "open"));
    return [connection, await connection.request("hello", { protocol: PROTOCOL, process: ownIdentity() })];
  }

  private constructor(socketPath: string, onWake: OnWake) {
    this.socket = new WebSocket("ws://master/", {
      createConnection: () => connect(socketPath),
      perMessageDeflate: false,
    });
    this.socket.on("error", (error) => this.close(error.message));
    this.socket.on("close", () => {
      this.close("it closed the connection");
      onWake();
    });
    this.socket.on("message", (data) => {
      try {
        const frame = masterFrameSchema.parse(JSON.parse(data.toString()));
        if ("wake" in frame) onWake(frame.wake);
        else if ("error" in frame) {
          this.awaited.get(frame.id)?.reject(new TetherError(frame.error.message, frame.error.exitCode));
        } else this.awaited.get(frame.id)?.accept(frame.result);
      } catch {
        this.close("its answer made no sense");
      }
    });
  }

  get isOpen(): boolean {
    return this.lost === undefined;
  }

  async request<O extends Operation>(op: O, params: Params<O>): Promise<Result<O>> {
    if (this.lost) throw this.lost;
    const id = ++this.lastId;
    const reply = new Promise<Result<O>>((resolve, reject) => {
      const accept = (result: unknown): void => resolve(operations[op].result.parse(result) as Result<O>);
      this.awaited.set(id, { accept, reject });
      this.socket.send(JSON.stringify({ id, op, params }), (error) => error && this.close(messageOf(error)));
    });
    return this.unlessStalled(reply).finally(() => this.awaited.delete(id));
  }

  close(why = "the connection was closed"): void {
    this.lost ??= new ConnectionLost(why);
    for (const { reject } of this.awaited.values()) reject(this.lost);
    this.socket.terminate();
  }

  private async unlessStalled<T>(answer: Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(() => {
        const stalled = new ConnectionLost(`it gave no answer in ${REPLY_TIMEOUT_MS / 1000} s`);
        reject(stalled);
        this.close(stalled.message);
      }, REPLY_TIMEOUT_MS);
    });
    return Promise.race([answer, timeout]).finally(() => clearTimeout(timer));
  }
}
