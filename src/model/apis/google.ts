// Google's Gemini API.
import { type Api, basePath } from "./api.ts";
import { callOptions, echoedBy } from "./prompt.ts";
import { generate, providerSettings } from "./provider.ts";
import { loadGoogle } from "./sdk.ts";

export const google: Api = async (attempt) => {
  const { target, request } = attempt;
  const path = `${basePath(target, /\/v1beta$/)}/v1beta`;
  const headers: Record<string, string> = target.key ? { "x-goog-api-key": target.key } : {};
  const create = await loadGoogle();
  const model = create(providerSettings(attempt, { path, headers }))(target.model);
  return generate(
    model,
    callOptions(attempt, request.messages, (reply) => echoedBy(model, reply)),
  );
};
