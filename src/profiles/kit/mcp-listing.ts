// Asks a local MCP server for its tools, for an agent that cannot be asked itself.
import { resolve } from "node:path";
import * as z from "zod";
import { mapStrings, parseJsonLines } from "../../core/json.ts";
import { tetherVersion } from "../../system/installation.ts";
import { run } from "../../system/subprocess.ts";
import { LISTING_TIMEOUT_MS, type McpTool, mcpToolSchema } from "./read-only-hints.ts";
import { outcomeOf } from "./trial-runs.ts";

/** A server that is started by a command, as agents' settings describe it. */
export const stdioServerSchema = z.object({
  command: z.string(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  cwd: z.string().default("."),
});

const listingSchema = z.object({
  id: z.literal("tools"),
  result: z.object({ tools: z.array(mcpToolSchema) }).optional(),
});

/** The tools, under their own names. `$NAME` and `${NAME}` in the server's description are the agent's variables. */
export async function listToolsOverStdio(
  server: z.infer<typeof stdioServerSchema>,
  agent: { env: NodeJS.ProcessEnv; cwd: string },
): Promise<McpTool[]> {
  const { command, args, env, cwd } = mapStrings(server, (text) =>
    text.replace(/\$(\w+)|\$\{(\w+)\}/g, (whole, bare, braced) => agent.env[bare ?? braced] ?? whole),
  );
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
