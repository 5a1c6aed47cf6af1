import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { codeOf, messageOf, TetherError } from "../core/errors.ts";
import { createRoutes } from "./routes.ts";
import type { Sources } from "./sources.ts";

const LOOPBACK = "127.0.0.1";

/** Listens on loopback; port 0 is any free one. The token is in the URL's fragment, which a browser never sends. */
export async function serveDashboard(
  sources: Sources,
  port: number,
): Promise<{ url: string; close(): void }> {
  const token = randomBytes(32).toString("base64url");
  const server = createServer(getRequestListener(createRoutes(sources, token).fetch));
  await once(server.listen(port, LOOPBACK), "listening").catch((error) => {
    const why = codeOf(error) === "EADDRINUSE" ? "is in use" : `cannot be opened (${messageOf(error)})`;
    throw new TetherError(
      `port ${port} ${why}. Give another with --port, or leave it out to get a free one.`,
    );
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/#token=${token}`,
    close: () => server.close().closeAllConnections(),
  };
}
