// The routes. All but /healthz are behind a token, and say nothing of themselves to anyone without one.
import { type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { readDatabaseStatus } from "../postgres/repository-rows.ts";
import type { Member } from "../postgres/token-store.ts";
import { LINK_PATH, MAX_TEAM_FRAME_BYTES } from "../protocol.ts";
import type { Replica } from "./replica.ts";
import { ServedLink } from "./served-link.ts";
import { authenticate } from "./tokens.ts";

const CHALLENGE = { "WWW-Authenticate": "Bearer" };

export class TeamEndpoint {
  readonly links = new Set<ServedLink>();
  private readonly replica: Replica;
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_TEAM_FRAME_BYTES });
  private healthCheck: Promise<boolean> | undefined;

  constructor(server: Server, replica: Replica) {
    this.replica = replica;
    const respond = (request: IncomingMessage, response: ServerResponse): void =>
      void this.respond(request, response).catch(() => response.destroy());
    server.on("request", respond).on("checkContinue", respond).on("checkExpectation", respond);
    for (const event of ["upgrade", "connect"])
      server.on(event, (request, socket, head) => void this.upgrade(request, socket, head));
  }

  private async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const bare = (status: number): void =>
      void response.writeHead(status, { ...(status === 401 && CHALLENGE), "Content-Length": 0 }).end();
    const path = pathOf(request);
    if (path === "/healthz") return bare((await this.isHealthy()) ? 200 : 503);
    const member = await this.admit(request);
    if (typeof member === "number") return bare(member);
    if (path !== "/metrics") return bare(path === LINK_PATH ? 426 : 404);
    if (request.method !== "GET" && request.method !== "HEAD") return bare(405);

    const { metrics, repositories } = this.replica;
    metrics.links.set(this.links.size);
    metrics.repositories.set(repositories.names.length);
    const text = await metrics.registry.metrics();
    response.writeHead(200, { "Content-Type": metrics.registry.contentType }).end(text);
  }

  private async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on("error", () => {});
    const member = await this.admit(request);
    if (typeof member === "number") return rejectUpgrade(socket, member);
    if (this.replica.stop.aborted) return rejectUpgrade(socket, 503);
    if (pathOf(request) !== LINK_PATH) return rejectUpgrade(socket, 404);
    this.sockets.handleUpgrade(request, socket, head, (client) => {
      const link = new ServedLink(client, member, this.replica);
      this.links.add(link);
      void link.closed.then(() => this.links.delete(link));
    });
  }

  /** Whose token it is, or the status to answer with. */
  private async admit({ headers }: IncomingMessage): Promise<Member | 401 | 503> {
    try {
      const member = await authenticate(this.replica.database, headers.authorization);
      if (!member) this.replica.metrics.unauthorized.inc();
      return member ?? 401;
    } catch {
      return 503;
    }
  }

  /** Whether the database answers. Anyone may ask, so those who ask together share one query. */
  private async isHealthy(): Promise<boolean> {
    const { database, stop } = this.replica;
    if (stop.aborted) return false;
    this.healthCheck ??= readDatabaseStatus(database)
      .then(Boolean, () => false)
      .finally(() => {
        this.healthCheck = undefined;
      });
    return this.healthCheck;
  }
}

function pathOf({ url = "" }: IncomingMessage): string {
  return url.replace(/\?.*/s, "");
}

function rejectUpgrade(socket: Duplex, status: number): void {
  const headers = Object.entries({
    ...(status === 401 && CHALLENGE),
    "Content-Length": 0,
    Connection: "close",
  });
  const lines = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...headers.map((header) => header.join(": "))];
  socket.end(`${lines.join("\r\n")}\r\n\r\n`, () => socket.destroy());
}
