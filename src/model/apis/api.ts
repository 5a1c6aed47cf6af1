import type { ZodType } from "zod";
import { describeRejection } from "../../core/json.ts";
import { Failure } from "../failure.ts";
import type { ModelReply, ModelRequest } from "../model.ts";
import type { ModelTarget } from "../target.ts";

/** How one API is spoken. */
export interface Api {
  /** `base` is the base URL's path, with no slash at its end. */
  path(base: string): string;
  headers(target: ModelTarget): Record<string, string>;
  /** A plain body leaves out echoes, and whatever else a server may reject and a reply can do without. */
  body(target: ModelTarget, request: ModelRequest, options: { isPlain: boolean }): object;
  /** Throws a `Failure` unless the events make a whole reply. */
  read(events: AsyncIterable<unknown>): Promise<ModelReply>;
}

export function bearerHeader({ key }: ModelTarget): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

export function parseEvent<T>(schema: ZodType<T>, event: unknown): T {
  const { success, data, error } = schema.safeParse(event);
  if (success) return data;
  throw new Failure("rejected", `the answer has an unknown form (${describeRejection(error)})`);
}
