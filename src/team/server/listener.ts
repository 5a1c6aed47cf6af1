// Where a replica listens, and whether with TLS.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { createServer as createTlsServer, Server as TlsServer } from "node:https";
import { type AddressInfo, isIPv6 } from "node:net";
import { codeOf, messageOf, TetherError } from "../../core/errors.ts";
import { isLoopback } from "../../system/settings/team/loopback.ts";

/**
 * The queue of connections not yet accepted. It is long, as after an outage every link comes back at once.
 */
const BACKLOG = 4096;

export interface ListenAddress {
  host: string;
  port: number;
  tlsCert?: string;
  tlsKey?: string;
  insecure?: boolean;
}

/** An HTTP or HTTPS server that is not listening yet. */
export function createListener({ host, tlsCert, tlsKey, insecure }: ListenAddress): Server {
  if (tlsCert === undefined && tlsKey === undefined) {
    if (insecure || isLoopback(host)) return createServer();
    throw new TetherError(
      `beyond loopback, tokens and plans would cross the network in the clear. To listen on ${host || "every address"}, give --tls-cert and --tls-key, or --insecure if something else encrypts the traffic.`,
    );
  }
  if (tlsCert === undefined || tlsKey === undefined)
    throw new TetherError("TLS needs both --tls-cert and --tls-key.");
  try {
    return createTlsServer({ cert: readPem(tlsCert), key: readPem(tlsKey) });
  } catch (error) {
    throw new TetherError(
      `cannot use that certificate and key: ${messageOf(error)}. Give --tls-cert and --tls-key a PEM file each, with no passphrase.`,
    );
  }
}

/** Starts listening, and returns the server's URL. */
export async function startListening(server: Server, { host, port }: ListenAddress): Promise<string> {
  const bare = host.replace(/^\[(.*)\]$/, "$1");
  try {
    await once(server.listen({ host: bare, port, backlog: BACKLOG }), "listening");
  } catch (error) {
    const why = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new TetherError(
      `cannot listen on port ${port} of ${host}: ${why}. Choose another --port or --host.`,
    );
  }
  const scheme = server instanceof TlsServer ? "https" : "http";
  return `${scheme}://${isIPv6(bare) ? `[${bare}]` : bare}:${(server.address() as AddressInfo).port}`;
}

/**
 * Reads a PEM file. Node takes an empty one for none, and would serve a port on which every handshake fails.
 */
function readPem(path: string): string {
  const text = readFileSync(path, "utf8");
  if (!text.includes("-----BEGIN ")) throw new Error(`${path} is not in PEM form`);
  return text;
}
