// Finds out which MCP tools are read-only, by asking a second copy of their server.
import type { Logger } from "../../system/logger.ts";
import { mcpServersIn, readOnlyTestOf } from "../kit/mcp-listing.ts";
import type { QwenArguments } from "./arguments.ts";
import type { QwenSettings } from "./settings.ts";

export function readOnlyTest(
  args: QwenArguments,
  qwen: QwenSettings,
  log: Logger,
): (tool: string) => Promise<boolean> {
  return readOnlyTestOf({
    prefixOf: (server) => `mcp__${server}__`,
    sources: () => [
      { servers: mcpServersIn(args.value("--mcp-config") ?? "{}", qwen.cwd), isProjects: false },
      { servers: mcpServersIn(".mcp.json", qwen.cwd), isProjects: true },
      ...qwen.files
        .toReversed()
        .map((file) => ({ servers: file.settings.mcpServers ?? {}, isProjects: file === qwen.project })),
    ],
    agent: qwen,
    log,
  });
}
