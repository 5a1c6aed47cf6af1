import type { IncomingHttpHeaders } from "node:http";
import { readEvents } from "./events.ts";
import { Failure, failureOfAnswer, failureOfConnection } from "./failure.ts";
import { parseJson } from "./json.ts";
import { type Answer, type Post, send } from "./send.ts";

const LONGEST_ERROR_BYTES = 65_536;

/** One attempt, on a connection that ends with it. Gives the events of the answer. */
export async function post(request: Post): Promise<unknown[]> {
  const headers = { "content-type": "application/json", "user-agent": "tether", ...request.headers };
  const attempt = new AbortController();
  try {
    const answer = await send({ ...request, headers }, attempt.signal).catch((error: unknown) =>
      Promise.reject(failureOfConnection(error)),
    );
    if (answer.statusCode >= 300) throw await failureOf(answer);
    return await readEvents(chunksOf(answer.body));
  } finally {
    attempt.abort();
  }
}

async function* chunksOf(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* body;
  } catch (error) {
    throw failureOfConnection(error);
  }
}

async function failureOf({ statusCode, headers, body }: Answer): Promise<Failure> {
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
