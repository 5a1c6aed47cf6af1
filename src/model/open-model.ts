import type { ModelEndpoint } from "../system/settings/settings.ts";
import type { Adjustment } from "./failure.ts";
import type { Model } from "./model.ts";
import type { RetryTiming } from "./retries.ts";
import { findTarget } from "./target.ts";

export { keyVariables } from "./target.ts";

interface Options {
  endpoints: Record<string, ModelEndpoint>;
  env: NodeJS.ProcessEnv;
  pacing?: Partial<RetryTiming>;
}

/**
 * Opens a model, without using the network. Throws a `TetherError` if the name or its endpoint's settings
 * cannot work.
 */
export function openModel(name: string, { endpoints, env, pacing = {} }: Options): Model {
  const target = findTarget(name, endpoints, env);
  const learned = new Set<Adjustment>();
  return {
    name,
    contextTokens: target.contextTokens,
    async complete(request, options = {}) {
      // Most commands that open a model never call it.
      const { complete } = await import("./complete.ts");
      return complete(target, request, learned, { ...options, ...pacing });
    },
  };
}
