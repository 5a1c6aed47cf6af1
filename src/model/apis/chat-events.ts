// Mends what the provider would reject, misread or lose in the answers of compatible servers.
import * as z from "zod";
import { tokenCount } from "../../core/reported-numbers.ts";
import { DONE } from "../events.ts";
import { endedEarly, failureOfAnswer } from "../failure.ts";
import { parseEvent } from "./api.ts";
import { CallDelta, joinCalls } from "./chat-calls.ts";

/** Reasoning goes back in the field that it came in, and Gemini's signatures on their calls. */
export const ChatEcho = z.object({
  openai: z.object({ reasoning: z.record(z.string(), z.json()), callExtras: z.array(z.json()) }),
});

const ReasoningDetail = z.looseObject({
  type: z.string().nullish(),
  index: z.number().nullish(),
  text: z.string().nullish(),
  summary: z.string().nullish(),
  signature: z.string().nullish(),
});
type ReasoningDetail = z.infer<typeof ReasoningDetail>;

const Delta = z.object({
  content: z.unknown().optional(),
  refusal: z.unknown().optional(),
  reasoning_content: z.string().nullish(),
  reasoning: z.string().nullish().catch(undefined),
  reasoning_details: z.array(ReasoningDetail).nullish().catch(undefined),
  tool_calls: z.array(CallDelta).nullish(),
});
type Delta = z.infer<typeof Delta>;

/** Gemini and Grok count reasoning in the total, but not in the completion. */
const Usage = z
  .object({ prompt_tokens: tokenCount, completion_tokens: tokenCount, total_tokens: tokenCount })
  .transform(({ prompt_tokens, completion_tokens, total_tokens }) => ({
    prompt_tokens,
    completion_tokens: Math.max(completion_tokens, prompt_tokens && total_tokens - prompt_tokens),
  }));

const Choice = z.object({
  delta: Delta.nullish(),
  message: Delta.nullish(),
  finish_reason: z.string().nullish(),
  error: z.unknown().optional(),
});
const Chunk = z.object({ choices: z.array(Choice).nullish(), usage: Usage.nullish() });

const UNFINISHED = ["", "error", "abort", "insufficient_system_resource"];

/** The chunks as OpenAI would send them, with the calls whole in the last. */
export function mendChunks(events: unknown[]): { chunks: object[]; echo: unknown } {
  const deltas: Delta[] = [];
  const usage = { prompt_tokens: 0, completion_tokens: 0 };
  let finish = "";
  for (const event of events.filter((each) => each !== DONE)) {
    const { choices, usage: counts } = parseEvent(Chunk, event);
    const { delta, message, finish_reason, error } = choices?.[0] ?? {};
    if (error) throw failureOfAnswer({ error });
    const addition = delta ?? message;
    if (addition) deltas.push(addition);
    // A server that does not stream sends the whole message.
    finish = finish_reason || (message && !delta ? "stop" : finish);
    usage.prompt_tokens = counts?.prompt_tokens || usage.prompt_tokens;
    usage.completion_tokens = counts?.completion_tokens || usage.completion_tokens;
  }
  if (deltas.length > 0 && events.includes(DONE)) finish ||= "stop";
  if (UNFINISHED.includes(finish)) throw endedEarly();

  const calls = joinCalls(deltas.flatMap(({ tool_calls }) => tool_calls ?? []));
  const { thinking, reasoning } = reasoningIn(deltas);
  const callExtras = calls.map(({ extra }) => extra ?? null);
  const tool_calls = calls.map(({ id, name, arguments: text }, index) => ({
    index,
    id,
    function: { name, arguments: text },
  }));
  return {
    chunks: [
      ...deltas.map(({ content, refusal }) => ({ choices: [{ delta: { content, refusal } }] })),
      { choices: [{ delta: { reasoning_content: thinking, tool_calls }, finish_reason: finish }], usage },
    ],
    echo:
      reasoning || callExtras.some(Boolean)
        ? { openai: { reasoning: reasoning ?? {}, callExtras } }
        : undefined,
  };
}

function reasoningIn(deltas: Delta[]): { thinking: string; reasoning?: object } {
  const details = joinDetails(deltas.flatMap(({ reasoning_details }) => reasoning_details ?? []));
  const field = deltas.some((delta) => delta.reasoning_content) ? "reasoning_content" : "reasoning";
  const thinking =
    deltas.map((delta) => delta[field] ?? "").join("") ||
    details.map(({ text, summary }) => text ?? summary ?? "").join("");
  if (details.length > 0) return { thinking, reasoning: { reasoning_details: details } };
  return thinking ? { thinking, reasoning: { [field]: thinking } } : { thinking };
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
