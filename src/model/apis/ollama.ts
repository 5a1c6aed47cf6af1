// Ollama's own API. Its imitation of OpenAI's cannot set the size of the context.
import * as z from "zod";
import { reportedNumber } from "../../core/reported-numbers.ts";
import { endedEarly } from "../failure.ts";
import type { ChatMessage, ModelReply, ModelToolCall } from "../model.ts";
import { type Api, bearerHeader, parseEvent } from "./api.ts";
import { argumentsOf, tidyHistory } from "./history.ts";
import { functionTools, systemMessages } from "./openai.ts";
import { argumentText, splitThinking, withIds } from "./reply-parts.ts";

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

export const ollama: Api = {
  path: (base) => `${base.replace(/\/(v1|api)$/, "")}/api/chat`,
  headers: bearerHeader,
  body: ({ model, contextTokens, maxOutputTokens }, { system, messages, tools }, { isPlain }) => ({
    model,
    messages: [...systemMessages(system), ...toMessages(tidyHistory(messages), isPlain)],
    tools: functionTools(tools),
    options: { num_ctx: contextTokens, num_predict: maxOutputTokens },
    // Otherwise it makes room by dropping the oldest messages, the goal among them, and does not say so.
    truncate: false,
    shift: false,
    stream: true,
  }),
  read,
};

function toMessages(messages: ChatMessage[], isPlain: boolean): object[] {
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
    const echo = isPlain ? undefined : Echo.safeParse(message.echo).data?.ollama;
    return { role, content, ...echo, tool_calls: calls.length > 0 ? calls : undefined };
  });
}

async function read(events: AsyncIterable<unknown>): Promise<ModelReply> {
  let text = "";
  let thinking = "";
  const calls: ModelToolCall[] = [];
  for await (const event of events) {
    const { message, done, done_reason, prompt_eval_count, eval_count } = parseEvent(Chunk, event);
    text += message?.content ?? "";
    thinking += message?.thinking ?? "";
    for (const { id, function: called } of message?.tool_calls ?? [])
      calls.push({ id: id ?? "", name: called.name, arguments: argumentText(called.arguments) });
    if (!done) continue;
    return {
      ...splitThinking(text, thinking),
      calls: withIds(calls),
      ...(thinking && { echo: { ollama: { thinking } } }),
      inputTokens: prompt_eval_count,
      outputTokens: eval_count,
      isCutOff: done_reason === "length",
    };
  }
  throw endedEarly();
}
