import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { type RawData, type WebSocket, WebSocketServer } from "ws";
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import type { Intent, ProcessIdentity } from "../core/intent.ts";
import type { Logger } from "../system/logger.ts";
import type { Handlers } from "./coordinator.ts";
import {
  MAX_FRAME_BYTES,
  type MasterFrame,
  operations,
  PROTOCOL,
  type Result,
  requestFrameSchema,
} from "./protocol.ts";

const POLICY_VIOLATION = 1008;

export interface ServerParts {
  greeting: Result<"hello">;
  handlers: Handlers;
  log: Logger;
  onDisconnect(): void;
}

/** The master's ws endpoint. A connection that breaks the protocol is closed, and no other. */
export class MasterServer {
  private readonly parts: ServerParts;
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });
  private readonly greeted = new Map<WebSocket, ProcessIdentity>();
  private listener: Server | undefined;

  constructor(parts: ServerParts) {
    this.parts = parts;
  }

  get hasClients(): boolean {
    return this.sockets.clients.size > 0;
  }

  /** May be called again if the socket file was deleted; open connections carry on. */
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
    for (const client of this.connectionsOf(owner)) send(client, { wake: id });
  }

  private connectionsOf({ pid, started }: ProcessIdentity): WebSocket[] {
    return [...this.greeted]
      .filter(([, peer]) => peer.pid === pid && peer.started === started)
      .map(([client]) => client);
  }

  private serve(client: WebSocket): void {
    const { log, onDisconnect } = this.parts;
    // One at a time, so that a cancellation cannot overtake the submission that it cancels.
    let previous = Promise.resolve();
    client.on("message", (data) => {
      previous = previous
        .then(() => (client.readyState === client.OPEN ? this.answer(client, data) : undefined))
        .catch((error) => {
          log.warn({ cause: messageOf(error).slice(0, 500) }, "closed a connection over a malformed frame");
          client.close(POLICY_VIOLATION, "malformed frame");
        });
    });
    client.on("error", (error) => log.warn({ cause: error.message }, "closed a connection"));
    client.on("close", () => {
      this.greeted.delete(client);
      onDisconnect();
    });
  }

  private async answer(client: WebSocket, data: RawData): Promise<void> {
    const { id, op, params } = requestFrameSchema.parse(JSON.parse(data.toString()));
    if (op === "hello") {
      const hello = operations.hello.params.parse(params);
      if (hello.protocol === PROTOCOL) this.greeted.set(client, hello.process);
      return send(client, { id, result: this.parts.greeting });
    }
    if (!this.greeted.has(client)) throw new Error(`${op} came before a matching hello`);
    if (!Object.hasOwn(this.parts.handlers, op)) throw new Error(`unknown operation ${op}`);

    const operation = op as keyof Handlers;
    const handle = this.parts.handlers[operation] as (params: unknown) => Promise<unknown>;
    const valid = operations[operation].params.parse(params);
    try {
      send(client, { id, result: await handle(valid) });
    } catch (error) {
      if (!(error instanceof TetherError)) this.parts.log.error({ err: error, op }, "a request failed");
      const { message, exitCode } = error instanceof TetherError ? error : unexpected(error);
      send(client, { id, error: { message, exitCode } });
    }
  }
}

function send(client: WebSocket, frame: MasterFrame): void {
  client.send(JSON.stringify(frame));
}

function unexpected(error: unknown): TetherError {
  const cause = messageOf(error).slice(0, 200);
  return new TetherError(`the master failed: ${cause}. Run \`tether doctor\`.`, ExitCode.masterUnreachable);
}
