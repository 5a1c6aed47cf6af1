import type { IncomingHttpHeaders } from "node:http";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { readEvents } from "./events.ts";
import { Failure, failureOfAnswer, failureOfConnection } from "./failure.ts";
import { parseJson } from "./json.ts";

interface Post {
  url: URL;
  proxy: URL | undefined;
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal | undefined;
  silenceMs: number;
}

const LONGEST_ERROR_BYTES = 65_536;

/** One attempt, on a connection that ends with it. It follows no redirect, which could take the key elsewhere. */
export async function post<T>(
  { url, proxy, headers, body, signal, silenceMs }: Post,
  read: (events: AsyncIterable<unknown>) => Promise<T>,
): Promise<T> {
  // `localhost` may name ::1 first, where the server is not listening.
  const dispatcher = proxy
    ? new ProxyAgent({ uri: proxy.href, proxyTunnel: false })
    : new Agent({ autoSelectFamily: true });
  try {
    const response = await dispatcher
      .request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: "POST",
        headers: { "content-type": "application/json", "user-agent": "tether", ...headers },
        body,
        signal,
        headersTimeout: silenceMs,
        bodyTimeout: silenceMs,
      })
      .catch((error: unknown) => Promise.reject(failureOfConnection(error)));
    if (response.statusCode >= 300) throw await failureOf(response);
    return await read(readEvents(chunksOf(response.body)));
  } finally {
    await dispatcher.destroy();
  }
}

async function* chunksOf(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* body;
  } catch (error) {
    throw failureOfConnection(error);
  }
}

async function failureOf({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<Failure> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of body) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > LONGEST_ERROR_BYTES) break;
    }
  } catch {
    // The status is enough to go on.
  }
  if (statusCode < 400) {
    const place = String(headers.location ?? "another address").replace(/\?.*/, "");
    return new Failure("wrongAddress", `HTTP ${statusCode}: the server redirects to ${place}`);
  }
  const text = bytes.toString().trim();
  const words = text.startsWith("<") ? (text.match(/<title>([^<]*)/i)?.[1] ?? "") : text;
  return failureOfAnswer(parseJson(text) ?? words, statusCode, retryAfterMs(headers));
}

function retryAfterMs(headers: IncomingHttpHeaders): number | undefined {
  const after = String(headers["retry-after"]);
  return [
    Number.parseFloat(String(headers["retry-after-ms"])),
    Number(after || Number.NaN) * 1000,
    after.endsWith("GMT") ? Date.parse(after) - Date.now() : Number.NaN,
  ].find((delayMs) => delayMs >= 0);
}
