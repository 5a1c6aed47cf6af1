// The `endpoints` of the user's config: where models are served.
import * as z from "zod";
import { countField } from "./yaml/fields.ts";
import { isMapping, mapping } from "./yaml/written.ts";

const A_VARIABLE = "expected the name of an environment variable, such as MY_API_KEY, and not the key itself";
const A_URL = "expected an address that starts with http:// or https://";

export const NO_KEYS_IN_FILES =
  "a key does not belong in a file; put it in an environment variable, and name that in the endpoint's api_key_env";

const apiSchema = z.enum(
  ["openai", "anthropic", "google", "ollama"],
  "expected openai, anthropic, google or ollama",
);

export type ModelEndpoint = {
  api: z.infer<typeof apiSchema>;
  baseUrl?: string;
  apiKeyEnv?: string;
  contextTokens?: number;
  maxOutputTokens?: number;
};

const endpointSchema = mapping(
  {
    api: apiSchema.optional(),
    base_url: z.url({ protocol: /^https?$/, error: A_URL }).optional(),
    api_key_env: z
      .string(A_VARIABLE)
      .regex(/^[A-Za-z_]\w*$/, A_VARIABLE)
      .optional(),
    context_tokens: countField.optional(),
    max_output_tokens: countField.optional(),
  },
  { api_key: NO_KEYS_IN_FILES },
);

export const endpointsSchema = z
  .record(z.string(), endpointSchema, "expected `NAME: {base_url: …}` lines")
  // This runs even if some endpoint has another mistake, so that all are told at once.
  .superRefine(checkNamesAndAddresses, { when: ({ value }) => isMapping(value) })
  .transform((written): Record<string, ModelEndpoint> => {
    const endpoints = Object.entries(written).map(([name, endpoint]): [string, ModelEndpoint] => {
      // Google has a compatible API too, which is what an entry of that name with an address has always meant.
      const namedApi = name === "google" && endpoint.base_url ? undefined : apiSchema.safeParse(name).data;
      return [
        name,
        {
          api: endpoint.api ?? namedApi ?? "openai",
          baseUrl: endpoint.base_url,
          apiKeyEnv: endpoint.api_key_env,
          contextTokens: endpoint.context_tokens,
          maxOutputTokens: endpoint.max_output_tokens,
        },
      ];
    });
    return Object.fromEntries(endpoints);
  });

function checkNamesAndAddresses(endpoints: Record<string, unknown>, context: z.RefinementCtx): void {
  for (const [name, endpoint] of Object.entries(endpoints)) {
    const reject = (message: string): void => context.addIssue({ code: "custom", path: [name], message });
    const isAboutAddress = ({ code, path = [] }: z.core.$ZodRawIssue): boolean =>
      path[0] === name && (code === "unrecognized_keys" || path[1] === "base_url");
    if (!/^[^\s/]+$/.test(name)) reject("a name has no slash or space, as a model is NAME/MODEL");
    const lacksAddress = isMapping(endpoint) && !endpoint.base_url && !apiSchema.safeParse(name).success;
    // A misspelt key is the likely cause of a missing one.
    if (lacksAddress && !context.issues.some(isAboutAddress)) reject("base_url is missing");
  }
}
