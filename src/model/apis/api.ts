import type { ZodType } from "zod";
import { describeRejection } from "../../core/json.ts";
import { type Adjustment, unknownForm } from "../failure.ts";
import type { ModelReply, ModelRequest } from "../model.ts";
import type { ModelTarget } from "../target.ts";

/** How one API is spoken. It throws a `Failure` unless it gets a whole reply. */
export type Api = (attempt: Attempt) => Promise<ModelReply>;

export interface Attempt {
  target: ModelTarget;
  request: ModelRequest;
  /** What the server has asked to have changed. */
  adjustments: ReadonlySet<Adjustment>;
  /** Posts to a path of the target's server, and gives the events of the answer. */
  post(path: string, headers: Record<string, string>, body: unknown): Promise<unknown[]>;
}

/** The base URL's path, without a last slash or an ending that the API adds itself. */
export function basePath({ baseUrl }: ModelTarget, ending: RegExp): string {
  return baseUrl.pathname.replace(/\/+$/, "").replace(ending, "");
}

export function bearerHeader({ key }: ModelTarget): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

export function parseEvent<T>(schema: ZodType<T>, event: unknown): T {
  const { success, data, error } = schema.safeParse(event);
  if (success) return data;
  throw unknownForm(describeRejection(error));
}
