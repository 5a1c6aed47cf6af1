// Calls one of the AI SDK's providers, through our own connection.
import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import * as z from "zod";
import { messageOf } from "../../core/errors.ts";
import { describeRejection } from "../../core/json.ts";
import { tokenCount } from "../../core/reported-numbers.ts";
import { endedEarly, Failure, unknownForm } from "../failure.ts";
import type { ModelReply, ModelToolCall } from "../model.ts";
import type { Attempt } from "./api.ts";
import type { Echo, EchoPart } from "./prompt.ts";
import { withIds } from "./reply-parts.ts";

type Finish = Extract<LanguageModelV3StreamPart, { type: "finish" }>;

interface Route {
  /** The path to which the provider adds its own. */
  path: string;
  headers: Record<string, string>;
  /** Puts the answer's events in the form that the provider insists on. */
  mend?(events: unknown[]): unknown[];
}

/**
 * A provider's settings. Given an address and a key, it reads none from the environment. Only its path and its
 * body are used: the host and the headers are the target's.
 */
export function providerSettings(
  { target, post }: Attempt,
  { path, headers, mend = (events) => events }: Route,
): { baseURL: string; apiKey: string; fetch: typeof fetch } {
  return {
    baseURL: target.baseUrl.origin + path,
    apiKey: "unused",
    async fetch(url, init) {
      const { pathname, search } = new URL(String(url));
      const events = await post(pathname + search, headers, JSON.parse(String(init?.body)));
      const lines = mend(events).map((event) => `data: ${JSON.stringify(event)}\n\n`);
      return new Response(lines.join(""));
    },
  };
}

/** Asks the model for one reply. Its echo has the signatures and the reasoning that the provider wants back. */
export async function generate(
  model: LanguageModelV3,
  options: LanguageModelV3CallOptions,
): Promise<ModelReply> {
  const parts = await partsOf(model, options);
  const { blocks, calls } = contentOf(parts);
  const textOf = (type: EchoPart["type"]): string[] =>
    blocks.flatMap((block) => (block.type === type && block.text) || []);
  const text = textOf("text").join("");
  const { usage, finishReason } = wholeFinish(parts, text);
  // The text is stored once, with the step.
  const echo: Echo = {
    provider: model.provider,
    parts: blocks.map((block) => (block.type === "text" ? { ...block, text: "" } : block)),
  };
  return {
    text,
    thinking: textOf("reasoning").join("\n\n"),
    calls: withIds(calls),
    ...(blocks.some((block) => block.providerOptions) && { echo }),
    ...(finishReason.raw === "MALFORMED_FUNCTION_CALL" && { unreadableCall: "it was malformed" }),
    inputTokens: tokenCount.parse(usage.inputTokens.total),
    outputTokens: tokenCount.parse(usage.outputTokens.total),
    isCutOff: finishReason.unified === "length",
  };
}

async function partsOf(
  model: LanguageModelV3,
  options: LanguageModelV3CallOptions,
): Promise<LanguageModelV3StreamPart[]> {
  const parts: LanguageModelV3StreamPart[] = [];
  try {
    for await (const part of (await model.doStream(options)).stream) {
      if (part.type === "error") throw part.error;
      parts.push(part);
    }
    return parts;
  } catch (error) {
    if (error instanceof Failure) throw error;
    // What a server reports is a failure by now, so the provider could not read the answer.
    const rejection = error instanceof Error && error.cause instanceof z.ZodError && error.cause;
    throw unknownForm(rejection ? describeRejection(rejection) : messageOf(error));
  }
}

function contentOf(parts: LanguageModelV3StreamPart[]): { blocks: EchoPart[]; calls: ModelToolCall[] } {
  const blocks = new Map<string, EchoPart>();
  const calls: ModelToolCall[] = [];
  for (const part of parts) {
    if (part.type === "tool-call") {
      calls.push({ id: part.toolCallId, name: part.toolName, arguments: part.input });
      blocks.set(`call ${calls.length}`, {
        type: part.type,
        text: "",
        providerOptions: part.providerMetadata,
      });
    } else if (isProse(part)) {
      const type = part.type.startsWith("text") ? "text" : "reasoning";
      const block = blocks.get(`${type} ${part.id}`);
      blocks.set(`${type} ${part.id}`, {
        type,
        text: (block?.text ?? "") + ("delta" in part ? part.delta : ""),
        providerOptions: part.providerMetadata ?? block?.providerOptions,
      });
    }
  }
  return { blocks: [...blocks.values()], calls };
}

function isProse(
  part: LanguageModelV3StreamPart,
): part is Extract<LanguageModelV3StreamPart, { type: `${"text" | "reasoning"}-${string}` }> {
  return /^(text|reasoning)-/.test(part.type);
}

const Refusal = z.object({ anthropic: z.object({ stopDetails: z.object({ explanation: z.string() }) }) });

/** How the reply ended. Throws if it broke off or was declined. */
function wholeFinish(parts: LanguageModelV3StreamPart[], text: string): Finish {
  const finish = parts.find((part) => part.type === "finish");
  if (!finish) throw endedEarly();
  const { unified, raw } = finish.finishReason;
  if (!raw && unified === "other") throw endedEarly();
  if (unified !== "content-filter") return finish;
  if (raw && raw !== "stop" && raw !== "refusal")
    throw new Failure("declined", `a content filter stopped the reply (${raw})`);
  const explanation = Refusal.safeParse(finish.providerMetadata).data?.anthropic.stopDetails.explanation;
  throw new Failure("declined", `the model refused. ${explanation ?? text}`);
}
