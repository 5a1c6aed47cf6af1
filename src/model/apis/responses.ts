// OpenAI's Responses API.
import { type Api, basePath, bearerHeader } from "./api.ts";
import { PLAIN_ID, withCallIds } from "./history.ts";
import { callOptions, echoedBy } from "./prompt.ts";
import { generate, providerSettings } from "./provider.ts";
import { loadOpenAi } from "./sdk.ts";

export const responses: Api = async (attempt) => {
  const { target, request } = attempt;
  const path = basePath(target, /\/(responses|chat\/completions)$/);
  const create = await loadOpenAi();
  const model = create(providerSettings(attempt, { path, headers: bearerHeader(target) })).responses(
    target.model,
  );
  const messages = withCallIds(request.messages, PLAIN_ID);
  const options = callOptions(attempt, messages, (reply) => echoedBy(model, reply));
  return generate(model, {
    ...options,
    // A tool is strict unless it says otherwise, which makes every argument required.
    tools: options.tools.map((tool) => ({ ...tool, strict: false })),
    // OpenAI would keep the conversation. Instead, reasoning comes to us encrypted, and goes back so.
    providerOptions: { openai: { store: false } },
  });
};
