// Sends one POST, on a connection that ends with it. It follows no redirect, which could take the key elsewhere.
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";

export interface Post {
  url: URL;
  proxy: URL | undefined;
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal | undefined;
  silenceMs: number;
}

export interface Answer {
  statusCode: number;
  headers: IncomingHttpHeaders;
  body: AsyncIterable<Uint8Array>;
}

const CONNECT_TIMEOUT_MS = 10_000;

/** The connection is closed when `ended` is aborted. Only a proxy is worth undici, which takes 0.15 s of CPU to start. */
export function send(post: Post, ended: AbortSignal): Promise<Answer> {
  return post.proxy ? sendByProxy(post, post.proxy, ended) : sendDirectly(post, ended);
}

async function sendDirectly(post: Post, ended: AbortSignal): Promise<Answer> {
  const { url, headers, body, signal, silenceMs } = post;
  const isSecure = url.protocol === "https:";
  const { request } = isSecure ? await import("node:https") : await import("node:http");
  const sending = request(url, { method: "POST", headers, signal, agent: false });
  ended.addEventListener("abort", () => sending.destroy());

  let response: IncomingMessage | undefined;
  sending.on("socket", (socket) => {
    let code = "CONNECT_TIMEOUT";
    socket.setTimeout(CONNECT_TIMEOUT_MS, () =>
      (response ?? sending).destroy(Object.assign(new Error(`${url.host} did not answer`), { code })),
    );
    socket.once(isSecure ? "secureConnect" : "connect", () => {
      code = "SILENCE_TIMEOUT";
      socket.setTimeout(silenceMs);
    });
  });
  return new Promise((resolve, reject) => {
    sending.on("error", reject).on("response", (received) => {
      response = received;
      resolve({ statusCode: received.statusCode ?? 0, headers: received.headers, body: received });
    });
    sending.end(body);
  });
}

async function sendByProxy(post: Post, proxy: URL, ended: AbortSignal): Promise<Answer> {
  const { url, headers, body, signal, silenceMs } = post;
  const { ProxyAgent } = await import("undici");
  const dispatcher = new ProxyAgent({ uri: proxy.href, proxyTunnel: false });
  ended.addEventListener("abort", () => void dispatcher.destroy());
  return dispatcher.request({
    origin: url.origin,
    path: url.pathname + url.search,
    method: "POST",
    headers,
    body,
    signal,
    headersTimeout: silenceMs,
    bodyTimeout: silenceMs,
  });
}
