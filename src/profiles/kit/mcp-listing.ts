// Asks a local MCP server for its tools, for an agent that cannot be asked itself.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { mapStrings, parseJsonLines, parseLenientJson } from "../../core/json.ts";
import { tetherVersion } from "../../system/installation.ts";
import type { Logger } from "../../system/logger.ts";
import { run } from "../../system/subprocess.ts";
import { LISTING_TIMEOUT_MS, type McpTool, mcpToolSchema, ReadOnlyHints } from "./read-only-hints.ts";
import { outcomeOf } from "./trial-runs.ts";

/** A server that is started by a command, as agents' settings describe it. */
const stdioServerSchema = z.object({
  command: z.string(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  cwd: z.string().default("."),
});

type StdioServer = z.infer<typeof stdioServerSchema>;

/** The variables and folder of the agent that would start it. */
interface Surroundings {
  env: NodeJS.ProcessEnv;
  cwd: string;
}

const listingSchema = z.object({
  id: z.literal("tools"),
  result: z.object({ tools: z.array(mcpToolSchema) }).optional(),
});

const serversSchema = z.record(z.string(), z.unknown()).catch({});

export interface McpSettings {
  /** What the agent puts before the name of each of a server's tools. */
  prefixOf(server: string): string;
  /** The servers by name, from each place that the agent takes them from. The first place wins. */
  sources(): { servers: Record<string, unknown>; isProjects: boolean }[];
  agent: { env: NodeJS.ProcessEnv; cwd: string };
  log: Logger;
}

/** Returns the test of a tool. A project's server is never started, as the user may not have approved it. */
export function readOnlyTestOf({
  prefixOf,
  sources,
  agent,
  log,
}: McpSettings): (tool: string) => Promise<boolean> {
  const hints = new ReadOnlyHints(log);
  return async (tool) => {
    const owners = sources().flatMap(({ servers, isProjects }) =>
      Object.entries(servers).flatMap(([name, server]) =>
        tool.startsWith(prefixOf(name)) ? { name, server, isProjects } : [],
      ),
    );
    const [owner] = owners;
    const server = stdioServerSchema.safeParse(owner?.server).data;
    if (!owner || !server || owners.some(({ isProjects }) => isProjects)) return false;
    return hints.isReadOnly(tool, owner.name, async () =>
      (await listToolsOverStdio(server, agent)).map((each) => ({
        ...each,
        name: prefixOf(owner.name) + each.name,
      })),
    );
  };
}

/** The servers in some JSON, or in the file of that name. */
export function mcpServersIn(given: string, cwd: string): Record<string, unknown> {
  const path = resolve(cwd, given);
  const json = parseLenientJson(existsSync(path) ? readFileSync(path, "utf8") : given);
  const config = serversSchema.parse("value" in json ? json.value : {});
  return serversSchema.parse(config.mcpServers ?? config);
}

/** The tools, under their own names. `$NAME` and `${NAME}` in the server's description are the agent's variables. */
function listToolsOverStdio(server: StdioServer, agent: Surroundings): Promise<McpTool[]> {
  const expanded = mapStrings(server, (text) =>
    text.replace(/\$(\w+)|\$\{(\w+)\}/g, (whole, bare, braced) => agent.env[bare ?? braced] ?? whole),
  );
  return listTools(expanded, agent);
}

/** The same, for a description that is to be taken as it is. */
export async function listTools(
  { command, args, env, cwd }: StdioServer,
  agent: Surroundings,
): Promise<McpTool[]> {
  const clientInfo = { name: "tether", version: tetherVersion() };
  const messages = [
    {
      id: "hello",
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
    },
    { method: "notifications/initialized" },
    { id: "tools", method: "tools/list" },
  ];
  const answer = await run(
    { file: command, args },
    {
      cwd: resolve(agent.cwd, cwd),
      env: { ...agent.env, ...env },
      input: messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""),
      isAnswered: (stdout) => parseJsonLines(stdout, listingSchema).length > 0,
      timeoutMs: LISTING_TIMEOUT_MS,
    },
  );
  const tools = parseJsonLines(answer.stdout, listingSchema)[0]?.result?.tools;
  if (!tools) throw new Error(`it listed no tools${outcomeOf(answer)}`);
  return tools;
}
