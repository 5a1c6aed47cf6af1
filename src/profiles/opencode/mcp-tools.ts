// OpenCode does not list its MCP tools, so a local server is asked itself, as OpenCode would start it.
import { listTools } from "../kit/mcp-listing.ts";
import type { McpTool } from "../kit/read-only-hints.ts";
import type { LocalServer } from "./protocol.ts";

export async function listMcpTools(
  { name, command: [command, ...args], cwd = "", environment = {} }: LocalServer,
  { directory, env }: { directory: string; env: NodeJS.ProcessEnv },
): Promise<McpTool[]> {
  const tools = await listTools({ command, args, cwd, env: environment }, { cwd: directory, env });
  return tools.map((tool) => ({ ...tool, name: `${name}_${tool.name}`.replace(/[^\w-]/g, "_") }));
}
