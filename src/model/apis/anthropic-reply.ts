import * as z from "zod";
import { reportedNumber } from "../../core/reported-numbers.ts";
import { endedEarly, Failure } from "../failure.ts";
import type { ModelReply } from "../model.ts";
import { parseEvent } from "./api.ts";
import { argumentText, withIds } from "./reply-parts.ts";

/** Signed reasoning goes back unchanged, and in its place among the other blocks. */
export const Echo = z.object({
  anthropic: z.array(z.object({ position: z.number(), block: z.record(z.string(), z.unknown()) })),
});

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
const count = reportedNumber.nullish();

const Pieces = z.object({ text, thinking: text, signature: text, partial_json: text });
const Block = Pieces.extend({
  type: z.string(),
  id: text,
  name: text,
  data: text,
  input: z.unknown().optional(),
});
type Block = z.infer<typeof Block>;

const Stop = z.object({ stop_reason: text, stop_details: z.object({ explanation: text }).nullish() });
type Stop = z.infer<typeof Stop>;

const Usage = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
});
type Usage = z.infer<typeof Usage>;

const Message = Stop.extend({ content: z.array(Block), usage: Usage.nullish() });
const Start = z.object({ message: z.object({ usage: Usage.nullish() }) });
const BlockStart = z.object({ index: z.number(), content_block: Block });
const BlockDelta = z.object({ index: z.number(), delta: Pieces });
const MessageDelta = z.object({ delta: Stop, usage: Usage.nullish() });
const Event = z.object({ type: z.string() });

export async function readMessage(events: AsyncIterable<unknown>): Promise<ModelReply> {
  const blocks = new Map<number, Block>();
  const usages: Usage[] = [];
  let stop: Stop = { stop_reason: "" };
  for await (const event of events) {
    // The API may add types of event at any time.
    switch (parseEvent(Event, event).type) {
      case "message_start":
        usages.push(parseEvent(Start, event).message.usage ?? {});
        break;
      case "content_block_start": {
        const { index, content_block } = parseEvent(BlockStart, event);
        blocks.set(index, content_block);
        break;
      }
      case "content_block_delta": {
        const { index, delta } = parseEvent(BlockDelta, event);
        const block = blocks.get(index);
        if (block) for (const field of Pieces.keyof().options) block[field] += delta[field];
        break;
      }
      case "message_delta": {
        const { delta, usage } = parseEvent(MessageDelta, event);
        stop = delta;
        usages.push(usage ?? {});
        break;
      }
      case "message_stop":
        return toReply([...blocks.values()], stop, usages);
      case "message": {
        const whole = parseEvent(Message, event);
        return toReply(whole.content, whole, [whole.usage ?? {}]);
      }
    }
  }
  throw endedEarly();
}

function toReply(blocks: Block[], { stop_reason, stop_details }: Stop, usages: Usage[]): ModelReply {
  if (stop_reason === "refusal")
    throw new Failure("declined", `the model refused. ${stop_details?.explanation ?? ""}`);
  // Each count is a running total.
  const total = (field: keyof Usage): number =>
    usages.findLast((usage) => typeof usage[field] === "number")?.[field] ?? 0;
  const calls = blocks
    .filter(({ type }) => type === "tool_use")
    .map(({ id, name, partial_json, input }) => ({
      id,
      name,
      arguments: partial_json || argumentText(input),
    }));
  const thoughts = blocks.flatMap(({ type, thinking, signature, data }, position) => {
    if (type === "redacted_thinking") return { position, block: { type, data } };
    return type === "thinking" && signature ? { position, block: { type, thinking, signature } } : [];
  });
  return {
    text: blocks.map((block) => block.text).join(""),
    thinking: blocks.flatMap((block) => block.thinking || []).join("\n\n"),
    calls: withIds(calls),
    ...(thoughts.length > 0 && { echo: { anthropic: thoughts } }),
    inputTokens:
      total("input_tokens") + total("cache_creation_input_tokens") + total("cache_read_input_tokens"),
    outputTokens: total("output_tokens"),
    isCutOff: stop_reason === "max_tokens" || stop_reason === "model_context_window_exceeded",
  };
}
