// Chat completions, as OpenAI and the servers that imitate it take them.
import type { ChatMessage, ToolSpec } from "../model.ts";
import { type Api, bearerHeader } from "./api.ts";
import { argumentsOf, tidyHistory } from "./history.ts";
import { Echo, readChatCompletion } from "./openai-reply.ts";

/**
 * The hosts that get `max_completion_tokens`. OpenAI's reasoning models reject `max_tokens`, and some other
 * servers know nothing else.
 */
const OPENAI_ITSELF = /\.openai(\.azure)?\.com$/;

export const openai: Api = {
  path: (base) => `${base.replace(/\/chat\/completions$/, "")}/chat/completions`,
  headers: bearerHeader,
  body: ({ model, baseUrl, maxOutputTokens }, { system, messages, tools }, { isPlain }) => ({
    model,
    messages: [
      ...systemMessages(system),
      ...tidyHistory(messages).map((each) => toMessage(each, model, isPlain)),
    ],
    tools: functionTools(tools),
    [OPENAI_ITSELF.test(baseUrl.hostname) ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
    stream: true,
    stream_options: isPlain ? undefined : { include_usage: true },
  }),
  read: readChatCompletion,
};

export function systemMessages(system: string): object[] {
  return system ? [{ role: "system", content: system }] : [];
}

/** The tools as the API takes them. Undefined for none, since an empty list is an error. */
export function functionTools(tools: ToolSpec[]): object[] | undefined {
  if (tools.length === 0) return undefined;
  return tools.map(({ name, description, parameters }) => ({
    type: "function",
    function: { name, description, parameters },
  }));
}

function toMessage(message: ChatMessage, model: string, isPlain: boolean): object {
  const { role, text: content } = message;
  if (message.role === "user") return { role, content };
  if (message.role === "tool") return { role, tool_call_id: message.callId, content };
  const echo = isPlain ? undefined : Echo.safeParse(message.echo).data?.openai;
  const calls = message.calls.map((call, position) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(argumentsOf(call)) },
    extra_content: echo?.callExtras[position] ?? undefined,
  }));
  // DeepSeek rejects a turn that lacks the field, even one in which it did not reason.
  const reasoning = !isPlain && /deepseek/i.test(model) ? { reasoning_content: "" } : {};
  return {
    role,
    content,
    ...reasoning,
    ...echo?.reasoning,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}
