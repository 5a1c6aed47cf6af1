// Makes a conversation acceptable to strict servers.
import { digestOf } from "../../core/digest.ts";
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

/** The ids that Anthropic and OpenAI both take. */
export const PLAIN_ID = /^[\w-]{1,64}$/;

/**
 * Replaces each call's id that is not of this form, or was used before, with nine letters and digits. It may
 * come from another API, earlier in the session.
 */
export function withCallIds(messages: ChatMessage[], form: RegExp): ChatMessage[] {
  const latest = new Map<string, string>();
  const idFor = (id: string): string => {
    const earlier = latest.get(id);
    const usable = form.test(id) && !earlier ? id : digestOf([id, earlier]).slice(0, 9);
    latest.set(id, usable);
    return usable;
  };
  return messages.map((message) => {
    if (message.role === "user") return message;
    if (message.role === "tool") return { ...message, callId: latest.get(message.callId) ?? message.callId };
    return { ...message, calls: message.calls.map((call) => ({ ...call, id: idFor(call.id) })) };
  });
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
