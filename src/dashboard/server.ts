import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { codeOf, messageOf, TetherError } from "../core/errors.ts";
import { createRoutes } from "./routes.ts";
import type { Sources } from "./sources.ts";

const LOOPBACK = "127.0.0.1";

interface ServedDashboard {
  /** The page's address. The token is in its fragment, which a browser never sends. */
  url: string;
  /** An address that leads there once, for a command line, which other users can read. */
  oneTimeUrl: string;
  close(): void;
}

/** Listens on loopback; port 0 is any free one. */
export async function serveDashboard(sources: Sources, port: number): Promise<ServedDashboard> {
  const secret = (): string => randomBytes(32).toString("base64url");
  const [token, ticket] = [secret(), secret()];
  const server = createServer(getRequestListener(createRoutes(sources, token, ticket).fetch));
  await once(server.listen(port, LOOPBACK), "listening").catch((error) => {
    const why = codeOf(error) === "EADDRINUSE" ? "is in use" : `cannot be opened (${messageOf(error)})`;
    throw new TetherError(
      `port ${port} ${why}. Give another with --port, or leave it out to get a free one.`,
    );
  });
  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/#token=${token}`,
    oneTimeUrl: `${origin}/open/${ticket}`,
    close: () => server.close().closeAllConnections(),
  };
}
