// Anthropic's Messages API.
import * as z from "zod";
import type { AssistantContent } from "../model.ts";
import type { ModelTarget } from "../target.ts";
import { mendEvents } from "./anthropic-events.ts";
import { type Api, basePath, bearerHeader } from "./api.ts";
import { PLAIN_ID, withCallIds } from "./history.ts";
import { callOptions, type EchoPart, type Extras, echoedBy } from "./prompt.ts";
import { generate, providerSettings } from "./provider.ts";
import { loadAnthropic } from "./sdk.ts";

/** The default limit on a reply. The API requires one, and reasoning counts against it. */
const MAX_OUTPUT_TOKENS = 32_000;

export const anthropic: Api = async (attempt) => {
  const { target, request } = attempt;
  const path = `${basePath(target, /\/v1(\/messages)?$/)}/v1`;
  const headers = { "anthropic-version": "2023-06-01", ...credentials(target) };
  const create = await loadAnthropic();
  const model = create(providerSettings(attempt, { path, headers, mend: mendEvents }))(target.model);

  const messages = withCallIds(request.messages, PLAIN_ID);
  const options = callOptions(attempt, messages, (reply) => echoedBy(model, reply) ?? storedBlocks(reply));
  // The next step starts with all of this one. Writing to the cache costs extra, so a first request does not.
  const last = options.prompt.at(-1);
  if (last && messages.length > 1)
    last.providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  return generate(model, {
    ...options,
    maxOutputTokens:
      target.maxOutputTokens ?? Math.min(MAX_OUTPUT_TOKENS, Math.ceil(target.contextTokens / 4)),
    // Otherwise the API does not check a call's JSON, and some gateways reject the request.
    providerOptions: { anthropic: { toolStreaming: false } },
  });
};

function credentials(target: ModelTarget): Record<string, string> {
  if (target.keyVariable === "ANTHROPIC_AUTH_TOKEN") return bearerHeader(target);
  return target.key ? { "x-api-key": target.key } : {};
}

const Block = z.object({ thinking: z.string(), signature: z.string(), data: z.string() }).partial();
const StoredBlocks = z.object({ anthropic: z.array(z.object({ position: z.number(), block: Block })) });

/** The signed reasoning of a reply that tether 0.1.0 stored. */
function storedBlocks({ text, calls, echo }: AssistantContent): Extras {
  const parts: EchoPart[] = calls.map(() => ({ type: "tool-call", text: "" }));
  if (text.trim()) parts.unshift({ type: "text", text: "" });
  for (const { position, block } of StoredBlocks.safeParse(echo).data?.anthropic ?? []) {
    const providerOptions = { anthropic: { signature: block.signature, redactedData: block.data } };
    parts.splice(position, 0, { type: "reasoning", text: block.thinking ?? "", providerOptions });
  }
  return { parts };
}
