// What servers of open models leave for the client to do.
import { v4 as uuid } from "uuid";
import type { ModelReply, ModelToolCall } from "../model.ts";

/**
 * Separates reasoning from text. A server with no parser for the model's reasoning leaves it at the start of
 * the text.
 */
export function splitThinking(text: string, thinking: string): Pick<ModelReply, "text" | "thinking"> {
  const [block, inner = ""] = text.match(/^\s*<think>(.*?)(?:<\/think>\s*|$)/s) ?? [];
  return block ? { text: text.slice(block.length), thinking: thinking + inner.trim() } : { text, thinking };
}

/** Gives each call an id of its own. Mistral's templates take only nine letters or digits. */
export function withIds(calls: ModelToolCall[]): ModelToolCall[] {
  const taken = new Set([""]);
  return calls.map(({ id, name, arguments: text }) => {
    const isUsable = !taken.has(id);
    taken.add(id);
    return { id: isUsable ? id : uuid().slice(-9), name, arguments: text };
  });
}

/** A call's arguments as text. They come as text or as an object, whichever the API says. */
export function argumentText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
