// Reads the tags of an open model that its server has left in the text, for want of a parser.
import * as z from "zod";
import { isObject, parseJson } from "../json.ts";
import type { ModelReply, ModelRequest } from "../model.ts";
import { argumentText, withIds } from "./reply-parts.ts";

/** The most text that may lead up to a call. With more, the reply is about something else. */
const LONGEST_LEAD = 500;

const THINKING = /^\s*<think>(.*?)(?:<\/think>\s*|$)/s;
const FIRST_CALL = /^<(?:tool_call>|function=)/m;
/** Qwen's and Llama's form, of which the outer tags often go missing, and then Hermes's. */
const CALL =
  /(?:<tool_call>\s*)?<function=(?<name>[^\s>]+)>(?<body>.*?)<\/function>\s*(?:<\/tool_call>\s*)?|<tool_call>\s*(?<json>\{.*?)(?:<\/tool_call>\s*|$)/gsy;
/** A reply that is one JSON object and nothing else, bare as Llama writes its calls, or in a code block as Qwen Coder does. */
const ONLY_JSON = /^(?:```(?:json)?\s*)?(?<json>\{.*\})\s*(?:```)?$/s;
const PARAMETER = /<parameter=([^\s>]+)>(?:\r?\n)?(.*?)(?:\r?\n)?<\/parameter>\s*/gsy;

const JsonCall = z.object({
  name: z.string(),
  arguments: z.unknown().optional(),
  parameters: z.unknown().optional(),
});

interface WrittenCall {
  name: string;
  arguments: string;
}

export function readTags(reply: ModelReply, request: ModelRequest): ModelReply {
  const [block = "", thought = ""] = reply.text.match(THINKING) ?? [];
  const said = { ...reply, text: reply.text.slice(block.length), thinking: reply.thinking + thought.trim() };
  const mayHoldCalls = request.tools.length > 0 && reply.calls.length === 0 && !reply.isCutOff;
  return mayHoldCalls ? { ...said, ...callsIn(said.text, request) } : said;
}

/**
 * The calls that are the whole point of a text: they end it, after a few words at most, and name tools that were
 * offered. One that is quoted in a code block, or copied from a tool's result, is only being shown.
 */
function callsIn(text: string, { tools, messages }: ModelRequest): Partial<ModelReply> {
  const trimmed = text.trim();
  const isCopied = (written: string): boolean =>
    messages.some((message) => message.role === "tool" && message.text.includes(written.trim()));
  const isOffered = ({ name }: WrittenCall): boolean => tools.some((tool) => tool.name === name);
  const json = ONLY_JSON.exec(trimmed)?.groups?.json;
  if (json) {
    const call = jsonCallOf(json);
    return call && isOffered(call) && !isCopied(json) ? asReply("", [call]) : {};
  }

  const start = trimmed.search(FIRST_CALL);
  const lead = trimmed.slice(0, start);
  if (start < 0 || start > LONGEST_LEAD || /```|~~~/.test(lead)) return {};
  const matches = matchWhole(trimmed.slice(start), CALL);
  if (!matches || matches.some(([written]) => isCopied(written))) return {};

  const calls = matches.flatMap((match) => callOf(match) ?? []);
  if (calls.length < matches.length) return { unreadableCall: "its JSON or its tags are malformed" };
  return calls.every(isOffered) ? asReply(lead.trim(), calls) : {};
}

function asReply(text: string, calls: WrittenCall[]): Partial<ModelReply> {
  return { text, calls: withIds(calls.map((call) => ({ id: "", ...call }))) };
}

function jsonCallOf(json: string): WrittenCall | undefined {
  const { data } = JsonCall.safeParse(parseJson(json));
  return data && { name: data.name, arguments: argumentText(data.arguments ?? data.parameters) };
}

function callOf({ groups: { name = "", body = "", json } = {} }: RegExpMatchArray): WrittenCall | undefined {
  if (json) return jsonCallOf(json);
  if (isObject(parseJson(body))) return { name, arguments: body.trim() };
  const parameters = matchWhole(body.trim(), PARAMETER)?.map(([, key, value = ""]) => [key, value] as const);
  // A parameter that is not closed would swallow the next.
  if (!parameters || parameters.some(([, value]) => value.includes("<parameter="))) return undefined;
  return { name, arguments: JSON.stringify(Object.fromEntries(parameters)) };
}

/** The matches of a sticky pattern, if they leave nothing of the text over. */
function matchWhole(text: string, pattern: RegExp): RegExpMatchArray[] | undefined {
  const matches = [...text.matchAll(pattern)];
  return matches.map(([match]) => match).join("") === text ? matches : undefined;
}
