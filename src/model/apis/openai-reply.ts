import * as z from "zod";
import { reportedNumber } from "../../core/reported-numbers.ts";
import { DONE } from "../events.ts";
import { endedEarly, Failure, failureOfAnswer } from "../failure.ts";
import type { ModelReply } from "../model.ts";
import { parseEvent } from "./api.ts";
import { addCallDelta, CallDelta, type PartialCall } from "./openai-calls.ts";
import { splitThinking, withIds } from "./reply-parts.ts";

/** Reasoning goes back in the field that it came in, and Gemini's signatures on their calls. */
export const Echo = z.object({
  openai: z.object({ reasoning: z.record(z.string(), z.unknown()), callExtras: z.array(z.unknown()) }),
});

const ReasoningDetail = z.looseObject({
  type: z.string().nullish(),
  index: z.number().nullish(),
  text: z.string().nullish(),
  summary: z.string().nullish(),
  signature: z.string().nullish(),
});
type ReasoningDetail = z.infer<typeof ReasoningDetail>;

const Parts = z
  .array(z.object({ text: z.string().nullish() }))
  .transform((parts) => parts.map(({ text }) => text ?? "").join(""));
const Delta = z.object({
  content: z.union([z.string(), Parts]).nullish(),
  refusal: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  reasoning: z.string().nullish().catch(undefined),
  reasoning_details: z.array(ReasoningDetail).nullish().catch(undefined),
  tool_calls: z.array(CallDelta).nullish(),
});
type Delta = z.infer<typeof Delta>;

const Choice = z.object({
  delta: Delta.nullish(),
  message: Delta.nullish(),
  finish_reason: z.string().nullish(),
  error: z.unknown().optional(),
});
const Chunk = z.object({
  choices: z.array(Choice).nullish(),
  usage: z
    .object({ prompt_tokens: reportedNumber.nullish(), completion_tokens: reportedNumber.nullish() })
    .nullish(),
});

export async function readChatCompletion(events: AsyncIterable<unknown>): Promise<ModelReply> {
  const deltas: Delta[] = [];
  const tokens = { inputTokens: 0, outputTokens: 0 };
  let finish = "";
  for await (const event of events) {
    if (event === DONE) {
      if (deltas.length > 0) finish ||= "stop";
      break;
    }
    const { choices, usage } = parseEvent(Chunk, event);
    const { delta, message, finish_reason, error } = choices?.[0] ?? {};
    if (error) throw failureOfAnswer({ error });
    const addition = delta ?? message;
    if (addition) deltas.push(addition);
    // A server that does not stream sends the whole message.
    finish = finish_reason || (message && !delta ? "stop" : finish);
    tokens.inputTokens = usage?.prompt_tokens || tokens.inputTokens;
    tokens.outputTokens = usage?.completion_tokens || tokens.outputTokens;
  }
  if (["", "error", "abort", "insufficient_system_resource"].includes(finish)) throw endedEarly();
  if (finish === "content_filter") throw new Failure("declined", "a content filter stopped the reply");
  return { ...joinDeltas(deltas), ...tokens, isCutOff: finish === "length" };
}

function joinDeltas(deltas: Delta[]): Pick<ModelReply, "text" | "thinking" | "calls" | "echo"> {
  const join = (field: "content" | "refusal" | "reasoning" | "reasoning_content"): string =>
    deltas.map((delta) => delta[field] ?? "").join("");
  const calls: PartialCall[] = [];
  for (const delta of deltas.flatMap(({ tool_calls }) => tool_calls ?? [])) addCallDelta(calls, delta);
  const details = joinDetails(deltas.flatMap(({ reasoning_details }) => reasoning_details ?? []));

  const field = join("reasoning_content") ? "reasoning_content" : "reasoning";
  const thinking = join(field) || details.map(({ text, summary }) => text ?? summary ?? "").join("");
  const reasoning = details.length > 0 ? { reasoning_details: details } : thinking && { [field]: thinking };
  const callExtras = calls.map(({ extra }) => extra ?? null);
  const hasEcho = reasoning || callExtras.some(Boolean);
  return {
    ...splitThinking(join("content") + join("refusal"), thinking),
    calls: withIds(calls),
    ...(hasEcho && { echo: { openai: { reasoning: reasoning || {}, callExtras } } }),
  };
}

/** OpenRouter streams a block of reasoning in pieces, with the signature last, and wants it back whole. */
function joinDetails(pieces: ReasoningDetail[]): ReasoningDetail[] {
  const details: ReasoningDetail[] = [];
  for (const piece of pieces) {
    const last = details.at(-1);
    const field = piece.type === "reasoning.summary" ? "summary" : "text";
    const isSameBlock = last && last.type === piece.type && last.index === piece.index && !last.signature;
    if (isSameBlock && piece.type !== "reasoning.encrypted")
      Object.assign(last, piece, { [field]: (last[field] ?? "") + (piece[field] ?? "") });
    else details.push({ ...piece });
  }
  return details;
}
