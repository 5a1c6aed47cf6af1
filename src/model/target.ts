// From a model's name and the user's settings to where its requests go, and with what key.
import { TetherError } from "../core/errors.ts";
import { printable, unique } from "../core/text.ts";
import type { ModelEndpoint } from "../system/settings/settings.ts";
import { findProxy, ollamaUrl, parseBaseUrl } from "./addresses.ts";

export interface ModelTarget {
  /** The whole of `ENDPOINT/MODEL`, and then its parts. */
  name: string;
  endpoint: string;
  model: string;
  api: ModelEndpoint["api"];
  baseUrl: URL;
  /** Whether this is the vendor's own service, and not a server that may be slow or stopped. */
  isHosted: boolean;
  /** The variable or config key that changes `baseUrl`. */
  urlSetting: string;
  key: string | undefined;
  /** The variable that holds the key, or would. */
  keyVariable: string | undefined;
  proxy: URL | undefined;
  contextTokens: number;
  maxOutputTokens: number | undefined;
}

interface BuiltIn {
  url: string;
  urlVariable: string;
  keyVariables: string[];
  contextTokens: number;
}

const BUILT_IN: Record<ModelEndpoint["api"], BuiltIn> = {
  ollama: {
    url: "http://127.0.0.1:11434",
    urlVariable: "OLLAMA_HOST",
    keyVariables: [],
    contextTokens: 32_768,
  },
  openai: {
    url: "https://api.openai.com/v1",
    urlVariable: "OPENAI_BASE_URL",
    keyVariables: ["OPENAI_API_KEY"],
    contextTokens: 128_000,
  },
  anthropic: {
    url: "https://api.anthropic.com",
    urlVariable: "ANTHROPIC_BASE_URL",
    keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    contextTokens: 200_000,
  },
  google: {
    url: "https://generativelanguage.googleapis.com",
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    contextTokens: 200_000,
  },
};

export function findTarget(
  name: string,
  endpoints: Record<string, ModelEndpoint>,
  env: NodeJS.ProcessEnv,
): ModelTarget {
  const { endpoint, model, entry } = splitName(name, endpoints);
  const { api, maxOutputTokens } = entry;
  const builtIn = BUILT_IN[api];
  const isBuiltIn = endpoint === api;

  const urlInEnv = isBuiltIn ? env[builtIn.urlVariable]?.trim() : undefined;
  const isUrlInConfig = !urlInEnv && (entry.baseUrl !== undefined || !isBuiltIn);
  const urlSetting = isUrlInConfig ? configKey(endpoint, "base_url") : builtIn.urlVariable;
  const url = urlInEnv || entry.baseUrl || builtIn.url;
  const baseUrl = parseBaseUrl(api === "ollama" ? ollamaUrl(url) : url, urlSetting);
  const isHosted = api !== "ollama" && baseUrl.origin === new URL(builtIn.url).origin;

  // An entry's address and key are a pair: neither is mixed with the environment's.
  const own = entry.apiKeyEnv && !(urlInEnv && entry.baseUrl) ? [entry.apiKeyEnv] : [];
  const variables = isUrlInConfig && (own.length > 0 || !isBuiltIn) ? own : [...builtIn.keyVariables, ...own];
  const keyVariable = variables.find((variable) => env[variable]?.trim()) ?? own[0] ?? variables[0];
  const key = keyVariable && env[keyVariable]?.trim();
  if (!key && isHosted)
    throw new TetherError(`${name} needs a key. Set ${keySetting({ endpoint, keyVariable })}.`);
  if (key && /[^ -~]/.test(key))
    throw new TetherError(
      `${keyVariable} holds a line break or another character that no key has. Set it again.`,
    );

  return {
    name,
    endpoint,
    model,
    api,
    baseUrl,
    isHosted,
    urlSetting,
    keyVariable,
    maxOutputTokens,
    key: key || undefined,
    proxy: findProxy(baseUrl, env),
    contextTokens: entry.contextTokens ?? builtIn.contextTokens,
  };
}

/** The names of the variables that may hold a model's key. */
export function keyVariables(endpoints: Record<string, ModelEndpoint>): string[] {
  return unique([
    ...Object.values(BUILT_IN).flatMap((builtIn) => builtIn.keyVariables),
    ...Object.values(endpoints).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []),
  ]);
}

export function configKey(endpoint: string, key: string): string {
  return `endpoints.${endpoint}.${key} in your config.yaml`;
}

export function keySetting({ endpoint, keyVariable }: Pick<ModelTarget, "endpoint" | "keyVariable">): string {
  return keyVariable ?? configKey(endpoint, "api_key_env");
}

function splitName(
  name: string,
  endpoints: Record<string, ModelEndpoint>,
): { endpoint: string; model: string; entry: ModelEndpoint } {
  const known = new Map<string, ModelEndpoint>([
    ...(Object.keys(BUILT_IN) as ModelEndpoint["api"][]).map((api) => [api, { api }] as const),
    ...Object.entries(endpoints),
  ]);
  const forms = [...known.keys()].map((endpoint) => `${endpoint}/NAME`).join(", ");
  const [, endpoint, model] = name.match(/^([^/\p{Cc}]+)\/(?!\s)(\P{Cc}+)$/u) ?? [];
  if (!endpoint || !model)
    throw new TetherError(`"${printable(name)}" is not a model. Write one of ${forms}.`);
  const entry = known.get(endpoint);
  if (entry) return { endpoint, model, entry };
  throw new TetherError(
    `There is no provider called "${endpoint}". Write one of ${forms}, or set ${configKey(endpoint, "base_url")}.`,
  );
}
