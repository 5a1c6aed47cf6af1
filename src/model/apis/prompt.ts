// From our request to the one that the AI SDK's providers take.
import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import * as z from "zod";
import type { AssistantContent, ChatMessage } from "../model.ts";
import type { Attempt } from "./api.ts";
import { argumentsOf } from "./history.ts";

const EchoPart = z.object({
  type: z.enum(["reasoning", "text", "tool-call"]),
  text: z.string(),
  providerOptions: z.custom<SharedV3ProviderOptions>().optional(),
});
export type EchoPart = z.infer<typeof EchoPart>;

/** A reply's parts in their order, each with its signature. Only the provider that gave them can read them. */
const Echo = z.object({ provider: z.string(), parts: z.array(EchoPart) });
export type Echo = z.infer<typeof Echo>;

/** What goes back with a reply, besides its text and its calls. */
export interface Extras {
  parts?: EchoPart[];
  providerOptions?: SharedV3ProviderOptions;
}

export function echoedBy({ provider }: LanguageModelV3, { echo }: AssistantContent): Extras | undefined {
  const { data } = Echo.safeParse(echo);
  return data?.provider === provider ? data : undefined;
}

export function callOptions(
  { target, request }: Attempt,
  messages: ChatMessage[],
  extrasOf: (reply: AssistantContent) => Extras | undefined,
): LanguageModelV3CallOptions & { tools: LanguageModelV3FunctionTool[] } {
  const prompt: LanguageModelV3Message[] = request.system
    ? [{ role: "system", content: request.system }]
    : [];
  const toolNames = new Map<string, string>();
  for (const message of messages) {
    if (message.role === "user") {
      prompt.push({ role: "user", content: [{ type: "text", text: message.text }] });
    } else if (message.role === "assistant") {
      for (const { id, name } of message.calls) toolNames.set(id, name);
      prompt.push(assistantMessage(message, extrasOf(message)));
    } else {
      const result = {
        type: "tool-result",
        toolCallId: message.callId,
        toolName: toolNames.get(message.callId) ?? "",
        output: { type: message.isError ? "error-text" : "text", value: message.text },
      } as const;
      // Gemini wants all the results of a reply in one message.
      const last = prompt.at(-1);
      if (last?.role === "tool") last.content.push(result);
      else prompt.push({ role: "tool", content: [result] });
    }
  }
  const tools = request.tools.map(
    ({ name, description, parameters }) =>
      ({ type: "function", name, description, inputSchema: parameters }) as const,
  );
  return { prompt, tools, maxOutputTokens: target.maxOutputTokens };
}

/** The reply as it stands now, in the places that its echo gives. Its text may be folded, and calls left out. */
function assistantMessage(
  { text, calls }: AssistantContent,
  { parts = [], providerOptions }: Extras = {},
): LanguageModelV3Message {
  const unplaced = {
    text: text.trim() ? [{ type: "text" as const, text }] : [],
    "tool-call": calls.map((call) => ({
      type: "tool-call" as const,
      toolCallId: call.id,
      toolName: call.name,
      input: argumentsOf(call),
    })),
  };
  const placed = parts.flatMap(({ type, text: thought, providerOptions: signed }) => {
    const part = type === "reasoning" ? { type, text: thought } : unplaced[type].shift();
    return part ? { ...part, providerOptions: signed } : [];
  });
  return {
    role: "assistant",
    content: [...placed, ...unplaced.text, ...unplaced["tool-call"]],
    providerOptions,
  };
}
