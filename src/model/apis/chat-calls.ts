// Puts streamed tool calls together, though servers leave out, reuse and repeat their indexes, ids and names.
// The provider's own joining merges some such calls, and drops the arguments of others.
import * as z from "zod";
import { parseJson } from "../json.ts";
import type { ModelToolCall } from "../model.ts";
import { argumentText, withIds } from "./reply-parts.ts";

/** The name of a call that came without one. The model is told that there is no such tool. */
const NO_NAME = "unnamed";

export const CallDelta = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});
type CallDelta = z.infer<typeof CallDelta>;

interface PartialCall extends ModelToolCall {
  index: CallDelta["index"];
  extra?: unknown;
}

export function joinCalls(deltas: CallDelta[]): PartialCall[] {
  const calls: PartialCall[] = [];
  for (const delta of deltas) addCallDelta(calls, delta);
  const written = calls.filter((call) => call.name || call.arguments);
  return withIds(written.map((call) => ({ ...call, name: call.name.trim() || NO_NAME })));
}

function addCallDelta(calls: PartialCall[], delta: CallDelta): void {
  const { index, id } = delta;
  const fits = (each: PartialCall): boolean => typeof index !== "number" || each.index === index;
  let call = (id && calls.findLast((each) => each.id === id && fits(each))) || calls.findLast(fits);
  call ??= calls.slice(-1).find((last) => continues(last, delta));
  if (!call || startsAnother(call, delta)) {
    call = { index, id: "", name: "", arguments: "" };
    calls.push(call);
  }
  call.index = index ?? call.index;
  call.id ||= id ?? "";
  call.name ||= delta.function?.name ?? "";
  call.arguments += argumentText(delta.function?.arguments);
  call.extra ??= delta.extra_content;
}

/** Whether a piece at a new index is more of the last call. Some servers give a name at 0, and its arguments at 1. */
function continues(last: PartialCall, { id, function: called }: CallDelta): boolean {
  const opensCall = called?.name || (id && !called?.arguments);
  return !opensCall && last.name !== "" && !isWhole(last);
}

function startsAnother(call: PartialCall, { index, id, function: called }: CallDelta): boolean {
  if (!called?.name || !call.name) return false;
  if (id && call.id && id !== call.id) return true;
  const isRepeatedName = !called.arguments && (typeof index === "number" || Boolean(id));
  return !isRepeatedName && isWhole(call);
}

/** Whether the arguments are complete. This may be asked at every piece, and parsing at each would be quadratic. */
function isWhole({ arguments: text }: PartialCall): boolean {
  return text.trimEnd().endsWith("}") && parseJson(text) !== undefined;
}
