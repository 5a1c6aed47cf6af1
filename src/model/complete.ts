// Sends one request to a model, in its API's form and with retries.
import { estimateTokens } from "../core/tokens.ts";
import { describe } from "./advice.ts";
import { anthropic } from "./apis/anthropic.ts";
import type { Api, Attempt } from "./apis/api.ts";
import { chat } from "./apis/chat.ts";
import { google } from "./apis/google.ts";
import { tidyHistory } from "./apis/history.ts";
import { ollama } from "./apis/ollama.ts";
import { responses } from "./apis/responses.ts";
import { type Adjustment, Failure, isAdjustment } from "./failure.ts";
import { post } from "./http.ts";
import type { CallOptions, ModelReply, ModelRequest } from "./model.ts";
import { type RetryTiming, withRetries } from "./retries.ts";
import type { ModelTarget } from "./target.ts";

const MINUTE = 60_000;

/** `learned` is what this model's server has asked for in earlier requests, and is added to. */
export function complete(
  target: ModelTarget,
  request: ModelRequest,
  learned: Set<Adjustment>,
  options: CallOptions & Partial<RetryTiming>,
): Promise<ModelReply> {
  const adjustments = new Set(learned);
  const tidy = tidyHistory(request.messages);
  return withRetries(target, options, async () => {
    for (;;) {
      const messages = adjustments.has("noExtras")
        ? tidy.map((each) => ({ ...each, echo: undefined }))
        : tidy;
      const attempt = {
        target,
        request: { ...request, messages },
        adjustments,
        post: poster(target, options),
      };
      try {
        const reply = await apiOf(target, adjustments)(attempt);
        // Extras are offered anew each time, as it may be only one reply's signature that is refused.
        for (const each of adjustments) if (each !== "noExtras") learned.add(each);
        return reply;
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        if (error.kind === "unreadableCall" && request.tools.length > 0) return withoutCall(error, target);
        if (!isAdjustment(error.kind) || adjustments.has(error.kind)) throw error;
        adjustments.add(error.kind);
      }
    }
  });
}

/** The API to speak. OpenAI's newer models call tools only through Responses, which few compatible servers have. */
export function apiOf({ api, baseUrl, isHosted }: ModelTarget, adjustments: ReadonlySet<Adjustment>): Api {
  if (api !== "openai") return { anthropic, google, ollama }[api];
  const [named] = baseUrl.pathname.match(/\/(responses|chat\/completions)(?=\/*$)/) ?? [];
  const isResponses = named ? named === "/responses" : isHosted;
  return isResponses || adjustments.has("responses") ? responses : chat;
}

function poster(target: ModelTarget, options: CallOptions & Partial<RetryTiming>): Attempt["post"] {
  const { baseUrl, proxy, isHosted } = target;
  // A model on a CPU says nothing while it loads and reads the prompt.
  const { signal, silenceMs = (isHosted ? 10 : 30) * MINUTE } = options;
  return (path, headers, body) => {
    const url = new URL(baseUrl.origin + path);
    url.search = [baseUrl, url].flatMap(({ search }) => search.slice(1) || []).join("&");
    return post({ url, proxy, headers, body: serialise(body), signal, silenceMs });
  };
}

/**
 * The body as JSON. Half of a surrogate pair, as cut text may end with, is replaced: strict servers reject
 * the whole request for it.
 */
function serialise(body: unknown): string {
  return JSON.stringify(body, (_, value: unknown) =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
  );
}

/** The reply of a model whose call the server could not parse. The same request would end the same way. */
function withoutCall({ kind, message }: Failure, target: ModelTarget): ModelReply {
  // Ollama quotes the whole call before it says what is wrong.
  const cause = message.replace(/^HTTP \d+: /, "").replace(/raw='.*', err=/s, "");
  const unreadableCall = describe(new Failure(kind, cause), target);
  return {
    text: "",
    thinking: "",
    calls: [],
    unreadableCall,
    inputTokens: 0,
    // The server gives no counts with an error. What it quotes is all that is known of the reply.
    outputTokens: estimateTokens(message),
    isCutOff: false,
  };
}
