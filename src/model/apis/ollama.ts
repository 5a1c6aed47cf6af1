// Ollama's own API. Its imitation of OpenAI's cannot set the size of the context.
import * as z from "zod";
import { reportedNumber } from "../../core/reported-numbers.ts";
import { endedEarly } from "../failure.ts";
import type { ChatMessage, ModelReply, ModelToolCall } from "../model.ts";
import { type Api, basePath, bearerHeader, parseEvent } from "./api.ts";
import { argumentsOf } from "./history.ts";
import { argumentText, withIds } from "./reply-parts.ts";
import { readTags } from "./tags.ts";

const Echo = z.object({ ollama: z.object({ thinking: z.string() }) });
const Call = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});
const Chunk = z.object({
  message: z
    .object({
      content: z.string().nullish(),
      thinking: z.string().nullish(),
      tool_calls: z.array(Call).nullish(),
    })
    .nullish(),
  done: z.boolean(),
  done_reason: z.string().nullish(),
  prompt_eval_count: reportedNumber.default(0),
  eval_count: reportedNumber.default(0),
});

export const ollama: Api = async ({ target, request, post }) => {
  const { system, messages, tools } = request;
  const events = await post(`${basePath(target, /\/(v1|api)$/)}/api/chat`, bearerHeader(target), {
    model: target.model,
    messages: [...(system ? [{ role: "system", content: system }] : []), ...toMessages(messages)],
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    options: { num_ctx: target.contextTokens, num_predict: target.maxOutputTokens },
    // Otherwise it makes room by dropping the oldest messages, the goal among them, and does not say so.
    truncate: false,
    shift: false,
    stream: true,
  });
  return readTags(replyIn(events), request);
};

function toMessages(messages: ChatMessage[]): object[] {
  const toolNames = new Map<string, string>();
  return messages.map((message) => {
    const { role, text: content } = message;
    if (message.role === "user") return { role, content };
    if (message.role === "tool")
      return { role, content, tool_name: toolNames.get(message.callId), tool_call_id: message.callId };
    for (const { id, name } of message.calls) toolNames.set(id, name);
    const calls = message.calls.map((call) => ({
      id: call.id,
      function: { name: call.name, arguments: argumentsOf(call) },
    }));
    const echo = Echo.safeParse(message.echo).data?.ollama;
    return { role, content, ...echo, tool_calls: calls.length > 0 ? calls : undefined };
  });
}

function replyIn(events: unknown[]): ModelReply {
  let text = "";
  let thinking = "";
  const calls: ModelToolCall[] = [];
  for (const event of events) {
    const { message, done, done_reason, prompt_eval_count, eval_count } = parseEvent(Chunk, event);
    text += message?.content ?? "";
    thinking += message?.thinking ?? "";
    for (const { id, function: called } of message?.tool_calls ?? [])
      calls.push({ id: id ?? "", name: called.name, arguments: argumentText(called.arguments) });
    if (!done) continue;
    return {
      text,
      thinking,
      calls: withIds(calls),
      ...(thinking && { echo: { ollama: { thinking } } }),
      inputTokens: prompt_eval_count,
      outputTokens: eval_count,
      isCutOff: done_reason === "length",
    };
  }
  throw endedEarly();
}
