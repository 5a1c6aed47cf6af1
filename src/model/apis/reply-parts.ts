// What servers of open models leave for the client to do.
import { v4 as uuid } from "uuid";
import type { ModelToolCall } from "../model.ts";

/** Gives each call an id of its own. Mistral's templates take only nine letters or digits. */
export function withIds<T extends ModelToolCall>(calls: T[]): T[] {
  const taken = new Set([""]);
  return calls.map((call) => {
    const id = taken.has(call.id) ? uuid().slice(-9) : call.id;
    taken.add(id);
    return { ...call, id };
  });
}

/** A call's arguments as text. They come as text or as an object, whichever the API says. */
export function argumentText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
