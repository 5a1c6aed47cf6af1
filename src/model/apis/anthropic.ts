// Anthropic's Messages API.
import type { ChatMessage } from "../model.ts";
import type { ModelTarget } from "../target.ts";
import { Echo, readMessage } from "./anthropic-reply.ts";
import { type Api, bearerHeader } from "./api.ts";
import { argumentsOf, tidyHistory } from "./history.ts";

/** The default limit on a reply. The API requires one, and reasoning counts against it. */
const MAX_OUTPUT_TOKENS = 32_000;
const CACHED = { cache_control: { type: "ephemeral" } };

export const anthropic: Api = {
  path: (base) => `${base.replace(/\/v1(\/messages)?$/, "")}/v1/messages`,
  headers: (target) => ({ "anthropic-version": "2023-06-01", ...credentials(target) }),
  body: ({ model, maxOutputTokens, contextTokens }, { system, messages, tools }, { isPlain }) => ({
    model,
    max_tokens: maxOutputTokens ?? Math.min(MAX_OUTPUT_TOKENS, Math.ceil(contextTokens / 4)),
    system: system || undefined,
    messages: toMessages(tidyHistory(messages), isPlain),
    tools:
      tools.length === 0
        ? undefined
        : tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
    stream: true,
  }),
  read: readMessage,
};

function credentials(target: ModelTarget): Record<string, string> {
  if (target.keyVariable === "ANTHROPIC_AUTH_TOKEN") return bearerHeader(target);
  return target.key ? { "x-api-key": target.key } : {};
}

function toMessages(history: ChatMessage[], isPlain: boolean): object[] {
  const messages: { role: string; content: object[] }[] = [];
  for (const message of history) {
    const role = message.role === "assistant" ? "assistant" : "user";
    if (messages.at(-1)?.role !== role) messages.push({ role, content: [] });
    messages.at(-1)?.content.push(...toBlocks(message, isPlain));
  }
  // The next step starts with all of this one. Writing to the cache costs extra, so a first request does not.
  const lastBlock = messages.at(-1)?.content.at(-1);
  if (lastBlock && messages.length > 1) Object.assign(lastBlock, CACHED);
  return messages;
}

function toBlocks(message: ChatMessage, isPlain: boolean): object[] {
  const { text } = message;
  if (message.role === "user") return [{ type: "text", text }];
  if (message.role === "tool")
    return [
      { type: "tool_result", tool_use_id: toId(message.callId), content: text, is_error: message.isError },
    ];
  const blocks: object[] = [
    ...(text.trim() ? [{ type: "text", text }] : []),
    ...message.calls.map((call) => ({
      type: "tool_use",
      id: toId(call.id),
      name: call.name,
      input: argumentsOf(call),
    })),
  ];
  const thoughts = isPlain ? [] : (Echo.safeParse(message.echo).data?.anthropic ?? []);
  for (const { position, block } of thoughts) blocks.splice(position, 0, block);
  return blocks;
}

/** A call's id in the characters that this API allows. It may come from another API, earlier in the session. */
function toId(id: string): string {
  return id.replace(/[^\w-]/g, "_");
}
