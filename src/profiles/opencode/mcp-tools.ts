// OpenCode does not list its MCP tools, so a local server is asked itself, as OpenCode would start it.
import { resolve } from "node:path";
import * as z from "zod";
import { parseJsonLines } from "../../core/json.ts";
import { tetherVersion } from "../../system/installation.ts";
import { run } from "../../system/subprocess.ts";
import { LISTING_TIMEOUT_MS, type McpTool, mcpToolSchema } from "../kit/read-only-hints.ts";
import { outcomeOf } from "../kit/trial-runs.ts";
import type { LocalServer } from "./protocol.ts";

const listingSchema = z.object({
  id: z.literal("tools"),
  result: z.object({ tools: z.array(mcpToolSchema) }).optional(),
});

export async function listMcpTools(
  { name, command: [file, ...args], cwd = "", environment }: LocalServer,
  { directory, env }: { directory: string; env: NodeJS.ProcessEnv },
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
    { file, args },
    {
      cwd: resolve(directory, cwd),
      env: { ...env, ...environment },
      input: messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""),
      isAnswered: (stdout) => parseJsonLines(stdout, listingSchema).length > 0,
      timeoutMs: LISTING_TIMEOUT_MS,
    },
  );
  const tools = parseJsonLines(answer.stdout, listingSchema)[0]?.result?.tools;
  if (!tools) throw new Error(`it listed no tools${outcomeOf(answer)}`);
  return tools.map((tool) => ({ ...tool, name: `${name}_${tool.name}`.replace(/[^\w-]/g, "_") }));
}
