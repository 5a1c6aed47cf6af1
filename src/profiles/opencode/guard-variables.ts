// The variables that load the plugin into one launch. The plugin keeps them from the agent's commands.
import * as z from "zod";
import { describeRejection, parseLenientJson } from "../../core/json.ts";
import { cannotGuard } from "./off-switches.ts";

/** The only provider enabled until the plugin puts the user's back. So without the plugin, no model is called. */
export const NO_PROVIDER = "none-until-the-tether-plugin-loads";

/**
 * npm's settings for failing fast. With any plugin, OpenCode waits for an npm install before it starts, which
 * by default can take minutes to fail.
 */
const NPM_FAILS_FAST = { npm_config_fetch_retries: "0", npm_config_fetch_timeout: "5000" };

const inlineConfigSchema = z.looseObject({
  plugin: z.array(z.unknown()).optional(),
  enabled_providers: z.array(z.string()).optional(),
});

export function guardVariables(env: NodeJS.ProcessEnv, pluginUrl: string): Record<string, string> {
  const own = readInlineConfig(env);
  // Our plugin comes last, so that it sees a call's arguments as the user's plugins leave them.
  const config = { ...own, plugin: [...(own.plugin ?? []), pluginUrl], enabled_providers: [NO_PROVIDER] };
  const usersOwn = new Set(Object.keys(env).map((name) => name.toLowerCase()));
  return {
    ...Object.fromEntries(Object.entries(NPM_FAILS_FAST).filter(([name]) => !usersOwn.has(name))),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
  };
}

/**
 * The variables that exempt `host` from a proxy. Given a port, the TUI talks to its own server through it,
 * and would send that to the proxy.
 */
export function proxyExemption(env: NodeJS.ProcessEnv, host: string): Record<string, string> {
  if (!env.http_proxy && !env.HTTP_PROXY) return {};
  const exempt = [env.no_proxy || env.NO_PROXY, host].filter(Boolean).join(",");
  return { no_proxy: exempt, NO_PROXY: exempt };
}

export function readInlineConfig(env: NodeJS.ProcessEnv): z.infer<typeof inlineConfigSchema> {
  const parsed = parseLenientJson(withVariables(env.OPENCODE_CONFIG_CONTENT?.trim() || "{}", env));
  const checked = "value" in parsed ? inlineConfigSchema.safeParse(parsed.value) : undefined;
  if (checked?.success) return checked.data;
  const problem = "problem" in parsed ? parsed.problem : checked && describeRejection(checked.error);
  throw cannotGuard(`its plugin cannot be added to your OPENCODE_CONFIG_CONTENT (${problem}). Mend that.`);
}

/** Fills in each `{env:NAME}`. OpenCode does so before it parses, so one may stand outside a string. */
export function withVariables(config: string, env: NodeJS.ProcessEnv): string {
  return config.replace(/\{env:([^}]+)\}/g, (_, name: string) => env[name] ?? "");
}
