import { once } from "node:events";
import type { WebSocket } from "ws";
import type * as z from "zod";
import { messageOf, TetherError } from "../core/errors.ts";
import { type Operations, type ParamsOf, type ResultOf, replyFrameSchema } from "./frames.ts";

const NONSENSE = "its answer made no sense";

/** The connection broke, stalled or carried nonsense. A fresh one may do better. */
export class ConnectionLost extends Error {}

/** The other end has gone, as it does when its process dies. */
export class HungUp extends ConnectionLost {}

export interface Peer<Ops extends Operations> {
  /** The schema of an operation's result. It is asked for while the other end works on the request. */
  resultOf(op: keyof Ops): z.ZodType | Promise<z.ZodType>;
  replyTimeoutMs: number;
  /** Called with each frame that is no reply. Throws if the frame makes no sense. */
  onPush(frame: unknown): void;
  onLost(why: ConnectionLost): void;
}

interface Awaited {
  accept(result: unknown): void;
  reject(error: Error): void;
}

/** One ws connection to a master. Anything unexpected on it ends it, and fails every open request. */
export class Connection<Ops extends Operations> {
  private readonly socket: WebSocket;
  private readonly peer: Peer<Ops>;
  private readonly awaited = new Map<number, Awaited>();
  private lastId = 0;
  private lost: ConnectionLost | undefined;

  static async open<Ops extends Operations>(socket: WebSocket, peer: Peer<Ops>): Promise<Connection<Ops>> {
    const connection = new Connection(socket, peer);
    await connection.unlessStalled(once(socket, "open"));
    return connection;
  }

  private constructor(socket: WebSocket, peer: Peer<Ops>) {
    this.socket = socket;
    this.peer = peer;
    socket.on("error", (error) => this.close(error.message, HungUp));
    socket.on("close", () => peer.onLost(this.close("it closed the connection", HungUp)));
    socket.on("message", (data) => {
      try {
        if (!this.lost) this.receive(JSON.parse(data.toString()));
      } catch {
        this.close(NONSENSE);
      }
    });
  }

  get isOpen(): boolean {
    return this.lost === undefined;
  }

  async request<O extends keyof Ops>(op: O, params: ParamsOf<Ops, O>): Promise<ResultOf<Ops, O>> {
    if (this.lost) throw this.lost;
    const id = ++this.lastId;
    const reply = new Promise((accept, reject) => {
      this.awaited.set(id, { accept, reject });
      this.socket.send(
        JSON.stringify({ id, op, params }),
        (error) => error && this.close(messageOf(error), HungUp),
      );
    });
    const [result, schema] = await Promise.all([
      this.unlessStalled(reply).finally(() => this.awaited.delete(id)),
      this.peer.resultOf(op),
    ]);
    const { success, data } = schema.safeParse(result);
    if (!success) throw this.close(NONSENSE);
    return data as ResultOf<Ops, O>;
  }

  /** Closes the connection, and returns the first reason that it was given for that. */
  close(why = "the connection was closed", Kind = ConnectionLost): ConnectionLost {
    this.lost ??= new Kind(why);
    for (const { reject } of this.awaited.values()) reject(this.lost);
    this.socket.terminate();
    return this.lost;
  }

  private receive(frame: object): void {
    if (!("id" in frame)) {
      this.peer.onPush(frame);
      return;
    }
    const reply = replyFrameSchema.parse(frame);
    const awaited = this.awaited.get(reply.id);
    if ("error" in reply) awaited?.reject(new TetherError(reply.error.message, reply.error.exitCode));
    else awaited?.accept(reply.result);
  }

  private async unlessStalled<T>(answer: Promise<T>): Promise<T> {
    const { replyTimeoutMs } = this.peer;
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(
        () => reject(this.close(`it gave no answer in ${replyTimeoutMs / 1000} s`)),
        replyTimeoutMs,
      );
    });
    return Promise.race([answer, timeout]).finally(() => clearTimeout(timer));
  }
}
