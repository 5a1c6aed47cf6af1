// Mends what the provider would reject in an answer of Anthropic's API, or of a server that imitates it.
import * as z from "zod";
import { parseEvent } from "./api.ts";

const Fields = z.looseObject({});
const Event = z.looseObject({
  type: z.string(),
  message: z.looseObject({ usage: Fields.nullish() }).optional().catch(undefined),
  usage: Fields.nullish(),
});
const Message = z.object({ content: z.array(Fields), stop_reason: z.unknown() });

export function mendEvents(events: unknown[]): unknown[] {
  return events.flatMap((each): unknown[] => {
    const event = parseEvent(Event, each);
    const { type, message, usage } = event;
    if (type === "message") return mendEvents(asStream(parseEvent(Message, event), usage));
    if (type === "message_start")
      return [{ type, message: { ...message, usage: { input_tokens: 0, ...message?.usage } } }];
    if (type === "message_delta") return [{ ...event, usage: { output_tokens: 0, ...usage } }];
    // The API may add types of event at any time.
    return /^(content_block_(start|delta|stop)|message_stop)$/.test(type) ? [event] : [];
  });
}

/** The events of a whole message, which a server that does not stream sends. */
function asStream({ content, stop_reason }: z.infer<typeof Message>, usage: unknown): unknown[] {
  const blocks = content.flatMap((block, index) => [
    { type: "content_block_start", index, content_block: block },
    ...["text", "thinking", "signature"]
      .filter((field) => block[field])
      .map((field) => ({ type: "content_block_delta", index, delta: { ...block, type: `${field}_delta` } })),
    { type: "content_block_stop", index },
  ]);
  return [
    { type: "message_start", message: { usage } },
    ...blocks,
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
}
