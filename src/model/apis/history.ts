// Makes a conversation acceptable to strict servers.
import { parseLenientJson } from "../../core/json.ts";
import { isObject, parseJson } from "../json.ts";
import type { ChatMessage, ModelToolCall } from "../model.ts";

/**
 * Drops empty messages, which many servers reject, and joins the user's that come in a row, which many chat
 * templates reject.
 */
export function tidyHistory(messages: ChatMessage[]): ChatMessage[] {
  const tidy: ChatMessage[] = [];
  for (const message of messages) {
    const last = tidy.at(-1);
    const isBlank = message.text.trim() === "";
    if (message.role === "tool") tidy.push(isBlank ? { ...message, text: "(no output)" } : message);
    else if (isBlank && (message.role === "user" || message.calls.length === 0)) continue;
    else if (message.role === "user" && last?.role === "user")
      tidy[tidy.length - 1] = { role: "user", text: `${last.text}\n\n${message.text}` };
    else tidy.push(message);
  }
  return tidy;
}

/**
 * A call's arguments, always as an object. Servers parse earlier calls, so a garbled one would fail every
 * later request.
 */
export function argumentsOf({ arguments: text }: ModelToolCall): object {
  const strict = parseJson(text.trim() || "{}");
  const parsed = strict === undefined ? parseLenientJson(text) : { value: strict };
  return "value" in parsed && isObject(parsed.value) ? parsed.value : { unparsed: text };
}
