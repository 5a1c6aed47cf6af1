// Asks Codex how it reads its configuration. This starts no thread, so no hook runs and no model is called.
import * as z from "zod";
import { parseJsonLines } from "../../core/json.ts";
import { tetherVersion } from "../../system/installation.ts";
import type { SubprocessOptions } from "../../system/subprocess.ts";
import { LISTING_TIMEOUT_MS, type McpTool, mcpToolSchema } from "../kit/read-only-hints.ts";
import { outcomeOf, type TrialRuns } from "../kit/trial-runs.ts";
import { asFlags } from "./arguments.ts";
import { cannotGuard } from "./off-switches.ts";

/** Overrides that keep it from fetching catalogues. */
const STAY_OFFLINE = ["features.plugins=false", "features.apps=false"];

const replySchema = z.object({
  id: z.string(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});
const listedHookSchema = z.object({
  key: z.string(),
  command: z.string().nullish(),
  currentHash: z.string(),
  trustStatus: z.string(),
  enabled: z.boolean(),
});
const configurationSchema = z.object({
  hooks: z.object({ data: z.tuple([z.object({ hooks: z.array(listedHookSchema) })]) }),
  config: z.object({
    config: z.object({
      tui: z.object({ status_line_provider: z.unknown().optional() }).nullish(),
      mcp_servers: z.record(z.string(), z.unknown()).nullish(),
    }),
    layers: z.array(
      z.object({ name: z.object({ type: z.string() }), config: z.record(z.string(), z.unknown()) }),
    ),
  }),
});

const serverStatusSchema = z.object({
  status: z.object({ data: z.tuple([z.object({ tools: z.record(z.string(), mcpToolSchema) })]) }),
});

export type ListedHook = z.infer<typeof listedHookSchema>;

export interface CodexConfiguration {
  hooks: ListedHook[];
  /** The settings that the `-c` overrides amount to. */
  overridden: Record<string, unknown>;
  hasStatusLineProvider: boolean;
  mcpServers: string[];
}

/** What decides the configuration of a launch: its `-c` overrides, its folder and its variables. */
export interface ConfigSources {
  overrides: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export async function readConfiguration(
  runs: TrialRuns,
  sources: ConfigSources,
): Promise<CodexConfiguration> {
  const { cwd } = sources;
  const { results, outcome } = await ask(runs, sources, {
    hooks: { method: "hooks/list", params: { cwds: [cwd] } },
    config: { method: "config/read", params: { cwd, includeLayers: true } },
  });
  const configuration = configurationSchema.safeParse(results).data;
  if (!configuration) {
    throw cannotGuard(
      `\`codex app-server\` did not list its hooks${outcome}. ` +
        "Check that it runs without `tether wrap`, and that it is up to date.",
    );
  }
  const { config, layers } = configuration.config;
  return {
    hooks: configuration.hooks.data[0].hooks,
    overridden: layers.find(({ name }) => name.type === "sessionFlags")?.config ?? {},
    hasStatusLineProvider: Boolean(config.tui?.status_line_provider),
    mcpServers: Object.keys(config.mcp_servers ?? {}),
  };
}

/** How a hook's name for each of a server's tools begins. */
export function mcpToolPrefix(server: string): string {
  return `mcp__${server.replace(/\W/g, "_")}__`;
}

export async function listMcpTools(
  runs: TrialRuns,
  sources: ConfigSources,
  server: string,
): Promise<McpTool[]> {
  const status = {
    method: "mcpServerStatus/list",
    params: { serverName: server, detail: "toolsAndAuthOnly" },
  };
  const { results, outcome } = await ask(
    runs,
    sources,
    { status },
    { cwd: sources.cwd, timeoutMs: LISTING_TIMEOUT_MS },
  );
  const tools = serverStatusSchema.safeParse(results).data?.status.data[0].tools;
  if (!tools) throw new Error(`it listed no tools${outcome}`);
  return Object.values(tools).map((tool) => ({
    ...tool,
    name: mcpToolPrefix(server) + tool.name.replace(/\W/g, "_"),
  }));
}

/** Returns each request's result under its key, and in `outcome` what went wrong. */
async function ask(
  runs: TrialRuns,
  { overrides, env }: ConfigSources,
  requests: Record<string, { method: string; params: object }>,
  options: Partial<SubprocessOptions> = {},
): Promise<{ results: Record<string, unknown>; outcome: string }> {
  const messages = [
    {
      id: "hello",
      method: "initialize",
      params: { clientInfo: { name: "tether", version: tetherVersion() } },
    },
    { method: "initialized" },
    ...Object.entries(requests).map(([id, request]) => ({ id, ...request })),
  ];
  const repliesIn = (stdout: string): z.infer<typeof replySchema>[] =>
    parseJsonLines(stdout, replySchema).filter(({ id }) => id in requests);
  const answer = await runs.run(["app-server", ...asFlags([...overrides, ...STAY_OFFLINE])], {
    ...options,
    env,
    input: messages.map((message) => `${JSON.stringify(message)}\n`).join(""),
    isAnswered: (stdout) => repliesIn(stdout).length === Object.keys(requests).length,
  });
  const replies = repliesIn(answer.stdout);
  const stderr = replies.find(({ error }) => error)?.error?.message ?? answer.stderr;
  return {
    results: Object.fromEntries(replies.map(({ id, result }) => [id, result])),
    outcome: outcomeOf({ ...answer, stderr }),
  };
}
