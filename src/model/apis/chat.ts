// Chat completions, as the servers that imitate OpenAI take them.
import type { AssistantContent, ChatMessage } from "../model.ts";
import { type Api, type Attempt, basePath, bearerHeader } from "./api.ts";
import { ChatEcho, mendChunks } from "./chat-events.ts";
import { withCallIds } from "./history.ts";
import { callOptions, type Extras } from "./prompt.ts";
import { generate, providerSettings } from "./provider.ts";
import { loadCompatible } from "./sdk.ts";
import { readTags } from "./tags.ts";

const MISTRAL_ID = /^[a-z\d]{9}$/i;
/** What Gemini takes in place of a signature, on a call that it did not make. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

export const chat: Api = async (attempt) => {
  const { target, request, adjustments } = attempt;
  let echo: unknown;
  const mend = (events: unknown[]): unknown[] => {
    const mended = mendChunks(events);
    echo = mended.echo;
    return mended.chunks;
  };
  const path = basePath(target, /\/chat\/completions$/);
  const create = await loadCompatible();
  const model = create({
    ...providerSettings(attempt, { path, headers: bearerHeader(target), mend }),
    name: "chat",
    includeUsage: !adjustments.has("noExtras"),
    transformRequestBody: ({ max_tokens, ...body }) => ({
      ...body,
      [adjustments.has("completionTokens") ? "max_completion_tokens" : "max_tokens"]: max_tokens,
    }),
  })(target.model);

  const messages = adjustments.has("strictTurns") ? inStrictTurns(request.messages) : request.messages;
  const reply = await generate(
    model,
    callOptions(attempt, messages, (each) => extrasOf(each, attempt)),
  );
  return readTags({ ...reply, echo }, request);
};

/** The history as Mistral's models take it: with their own kind of id, and a reply between a result and the user. */
function inStrictTurns(messages: ChatMessage[]): ChatMessage[] {
  return withCallIds(messages, MISTRAL_ID).flatMap((message, index): ChatMessage[] =>
    message.role === "user" && messages[index - 1]?.role === "tool"
      ? [{ role: "assistant", text: "I have read the result.", calls: [] }, message]
      : [message],
  );
}

function extrasOf({ text, calls, echo }: AssistantContent, { target, adjustments }: Attempt): Extras {
  const { reasoning, callExtras = [] } = ChatEcho.safeParse(echo).data?.openai ?? {};
  const isPlain = adjustments.has("noExtras");
  // DeepSeek rejects a turn that lacks the field, even one in which it did not reason.
  const noReasoning = !isPlain && /deepseek/i.test(target.model) ? { reasoning_content: "" } : {};
  const noSignature = isPlain && /gemini/i.test(target.model) ? UNSIGNED : undefined;
  return {
    // For no text the provider would send null, on which some chat templates fail.
    providerOptions: { openaiCompatible: { content: text, ...noReasoning, ...reasoning } },
    parts: calls.map((_, position) => ({
      type: "tool-call",
      text: "",
      providerOptions: { openaiCompatible: { extra_content: callExtras[position] ?? noSignature } },
    })),
  };
}
