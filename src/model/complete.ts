// Sends one request to a model, in its API's form and with retries.
import { anthropic } from "./apis/anthropic.ts";
import type { Api } from "./apis/api.ts";
import { ollama } from "./apis/ollama.ts";
import { openai } from "./apis/openai.ts";
import { Failure } from "./failure.ts";
import { post } from "./http.ts";
import type { CallOptions, ModelReply, ModelRequest } from "./model.ts";
import { type RetryTiming, withRetries } from "./retries.ts";
import type { ModelTarget } from "./target.ts";

const APIS: Record<ModelTarget["api"], Api> = { anthropic, ollama, openai };

const MINUTE = 60_000;

export function complete(
  target: ModelTarget,
  request: ModelRequest,
  options: CallOptions & Partial<RetryTiming>,
): Promise<ModelReply> {
  const api = APIS[target.api];
  // A model on a CPU says nothing while it loads and reads the prompt.
  const { signal, silenceMs = (target.isHosted ? 10 : 30) * MINUTE } = options;
  const url = new URL(target.baseUrl);
  url.pathname = api.path(url.pathname.replace(/\/+$/, ""));
  const send = (body: string): Promise<ModelReply> =>
    post({ url, proxy: target.proxy, headers: api.headers(target), body, signal, silenceMs }, api.read);

  let body = serialise(api.body(target, request, { isPlain: false }));
  return withRetries(target, options, async () => {
    try {
      return await send(body);
    } catch (error) {
      // Signed reasoning stops being valid once it, or what came before it, is redacted or folded.
      if (!(error instanceof Failure && error.kind === "extras")) throw error;
      const plain = serialise(api.body(target, request, { isPlain: true }));
      if (plain === body) throw error;
      body = plain;
      return send(body);
    }
  });
}

/**
 * The body as JSON. Half of a surrogate pair, as cut text may end with, is replaced: strict servers reject
 * the whole request for it.
 */
function serialise(body: object): string {
  return JSON.stringify(body, (_, value: unknown) =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
  );
}
