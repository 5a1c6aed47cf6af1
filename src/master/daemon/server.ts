import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import { ExitCode, messageOf, TetherError } from "../../core/errors.ts";
import { explainFault } from "../../core/faults.ts";
import type { Intent, ProcessIdentity } from "../../intents/intent.ts";
import { answerRequests } from "../../protocol/answering.ts";
import { PROTOCOL } from "../../protocol/opening.ts";
import {
  MAX_FRAME_BYTES,
  type OperationParams,
  type OperationResult,
  operations,
} from "../../protocol/operations.ts";
import type { Logger } from "../../system/logger.ts";
import type { Handlers } from "./coordinator.ts";

/** What a client gets by joining: its handlers, and the way to give them up. */
export interface JoinedClient {
  handlers: Handlers;
  leave(): void;
}

export interface ServerParts {
  greeting: OperationResult<"hello">;
  join(joining: OperationParams<"join">): JoinedClient;
  log: Logger;
  onDisconnect(): void;
}

/** The master's ws endpoint. */
export class MasterServer {
  private readonly parts: ServerParts;
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });
  /** The greeted connections by process, as every sweep asks about every intent's owner. */
  private readonly greeted = new Map<string, WebSocket[]>();
  private listener: Server | undefined;

  constructor(parts: ServerParts) {
    this.parts = parts;
  }

  get hasClients(): boolean {
    return this.sockets.clients.size > 0;
  }

  /**
   * Listens on the socket. It may be called again if the socket file was deleted; open connections carry on.
   */
  async listen(socketPath: string): Promise<void> {
    this.listener?.close();
    rmSync(socketPath, { force: true });
    this.listener = createServer((_request, response) => response.writeHead(426).end())
      .on("upgrade", (request, socket, head) =>
        this.sockets.handleUpgrade(request, socket, head, (client) => this.serve(client)),
      )
      .listen(socketPath);
    await once(this.listener, "listening");
    chmodSync(socketPath, 0o600);
  }

  close(): void {
    this.listener?.close();
    for (const client of this.sockets.clients) client.terminate();
  }

  isConnected(owner: ProcessIdentity): boolean {
    return this.connectionsOf(owner).length > 0;
  }

  wake({ id, owner }: Intent): void {
    for (const client of this.connectionsOf(owner)) client.send(JSON.stringify({ wake: id }));
  }

  private connectionsOf(owner: ProcessIdentity): WebSocket[] {
    return this.greeted.get(keyOf(owner)) ?? [];
  }

  private forget(owner: ProcessIdentity, client: WebSocket): void {
    const others = this.connectionsOf(owner).filter((each) => each !== client);
    if (others.length > 0) this.greeted.set(keyOf(owner), others);
    else this.greeted.delete(keyOf(owner));
  }

  private serve(client: WebSocket): void {
    const { log, onDisconnect, greeting } = this.parts;
    let peer: ProcessIdentity | undefined;
    const hello = async ({
      protocol,
      process,
    }: OperationParams<"hello">): Promise<OperationResult<"hello">> => {
      if (protocol === PROTOCOL) {
        peer = process;
        this.greeted.set(keyOf(peer), [...this.connectionsOf(peer), client]);
      }
      return greeting;
    };
    let joined: JoinedClient | undefined;
    const join = async (joining: OperationParams<"join">): Promise<null> => {
      joined = this.parts.join(joining);
      return null;
    };
    answerRequests(client, {
      operations,
      handlers: () => joined?.handlers ?? (peer ? { join } : { hello }),
      explain: (error) => explainFault(error) ?? unexpected(error),
      log,
    });
    client.on("close", () => {
      if (peer) this.forget(peer, client);
      joined?.leave();
      onDisconnect();
    });
  }
}

function keyOf({ pid, started }: ProcessIdentity): string {
  return `${pid} ${started}`;
}

function unexpected(error: unknown): TetherError {
  const cause = messageOf(error).slice(0, 200);
  return new TetherError(`the master failed: ${cause}. Run \`tether doctor\`.`, ExitCode.masterUnreachable);
}
