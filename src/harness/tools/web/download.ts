// One GET, with its redirects. Each address is checked before anything is sent to it.
import type { Response } from "undici";
import { messageOf } from "../../../core/errors.ts";
import { truncate } from "../../../core/text.ts";
import { findProxy } from "../../../model/addresses.ts";
import { allowsUrl } from "./hosts.ts";

/** The limit on a body, once it is decompressed. */
export const MOST_BYTES = 2 * 1024 * 1024;
const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = { "user-agent": "tether", accept: "text/markdown, text/html, text/plain, */*;q=0.5" };

export interface Download {
  /** Where the redirects led. */
  url: URL;
  status: number;
  contentType: string;
  bytes: Buffer;
  isCut: boolean;
}

export async function download(first: URL, hosts: readonly string[], signal: AbortSignal): Promise<Download> {
  const { Agent, fetch, ProxyAgent } = await import("undici");
  let url = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    requireAllowed(url, hosts, redirects > 0);
    const proxy = findProxy(url, process.env);
    const dispatcher = proxy ? new ProxyAgent({ uri: proxy.href, proxyTunnel: false }) : new Agent();
    try {
      const response = await fetch(url, { redirect: "manual", headers: HEADERS, dispatcher, signal });
      const { status, headers } = response;
      const location = REDIRECTS.includes(status) && headers.get("location");
      if (!location)
        return { url, status, contentType: headers.get("content-type") ?? "", ...(await readBody(response)) };
      url = new URL(location, url);
    } catch (error) {
      signal.throwIfAborted();
      throw new Error(`${url.host} could not be read: ${messageOf((error as Error).cause ?? error)}`);
    } finally {
      await dispatcher.destroy();
    }
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times.`);
}

function requireAllowed(url: URL, hosts: readonly string[], isRedirect: boolean): void {
  if (url.username || url.password) throw new Error("a URL with a user name or a password is not fetched.");
  if (allowsUrl(hosts, url)) return;
  const place = truncate(url.host ? `${url.protocol}//${url.host}` : url.protocol, 200);
  const lead = isRedirect ? `it redirects to ${place}, which` : place;
  throw new Error(`${lead} is not allowed. You may fetch only from ${hosts.join(", ")}, by http or https.`);
}

async function readBody({ body }: Response): Promise<Pick<Download, "bytes" | "isCut">> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_BYTES) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, MOST_BYTES)), isCut: size > MOST_BYTES };
}
