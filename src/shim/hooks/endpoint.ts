import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { HookEndpoint, HookHandler } from "../../profiles/kit/profile.ts";
import type { Logger } from "../../system/logger.ts";
import { readEvent } from "./event.ts";

/** Serves an agent's hooks on loopback. Other users can reach that too, hence the token. */
export async function serveHooks(handler: HookHandler, log: Logger): Promise<HookEndpoint> {
  const authorization = `Bearer ${randomBytes(24).toString("hex")}`;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isEqual(request.headers.authorization ?? "", authorization))
      return void response.writeHead(401).end();
    const abandoned = new AbortController();
    response.on("close", () => response.writableEnded || abandoned.abort());
    response.setHeader("content-type", "application/json");
    const sendAhead = (line: object): void => void response.write(`${JSON.stringify(line)}\n`);
    const name = request.url?.slice(1) ?? "";
    response.end(JSON.stringify(await handler(await readEvent(request), abandoned.signal, name, sendAhead)));
  }

  const server = createServer((request, response) =>
    answer(request, response).catch((error) => {
      log.warn({ err: error }, "a hook event was not handled");
      // An answer that has begun can fail only by being cut short.
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end();
    }),
  );
  // Closing an idle connection could cross a request on its way, and that hook would fail.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    headers: { Authorization: authorization },
    close: () => server.close().closeAllConnections(),
  };
}

function isEqual(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
