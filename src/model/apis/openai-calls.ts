// Puts streamed tool calls together, though servers leave out, reuse and repeat their indexes, ids and names.
import * as z from "zod";
import { parseJson } from "../json.ts";
import type { ModelToolCall } from "../model.ts";
import { argumentText } from "./reply-parts.ts";

export const CallDelta = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});
type CallDelta = z.infer<typeof CallDelta>;

export interface PartialCall extends ModelToolCall {
  index: CallDelta["index"];
  extra?: unknown;
}

export function addCallDelta(calls: PartialCall[], delta: CallDelta): void {
  const { index, id } = delta;
  const fits = (each: PartialCall): boolean => typeof index !== "number" || each.index === index;
  let call = (id && calls.findLast((each) => each.id === id && fits(each))) || calls.findLast(fits);
  if (!call || startsAnother(call, delta)) {
    call = { index, id: "", name: "", arguments: "" };
    calls.push(call);
  }
  call.id ||= id ?? "";
  call.name ||= delta.function?.name ?? "";
  call.arguments += argumentText(delta.function?.arguments);
  call.extra ??= delta.extra_content;
}

function startsAnother(call: PartialCall, { index, id, function: called }: CallDelta): boolean {
  if (!called?.name || !call.name) return false;
  if (id && call.id && id !== call.id) return true;
  const isRepeatedName = !called.arguments && (typeof index === "number" || Boolean(id));
  // A server may repeat the name with every piece, and parsing at each would be quadratic.
  return !isRepeatedName && call.arguments.trimEnd().endsWith("}") && parseJson(call.arguments) !== undefined;
}
