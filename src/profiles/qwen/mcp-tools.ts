// Finds out which MCP tools are read-only, by asking a second copy of their server.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { parseLenientJson } from "../../core/json.ts";
import type { Logger } from "../../system/logger.ts";
import { listToolsOverStdio, stdioServerSchema } from "../kit/mcp-listing.ts";
import { ReadOnlyHints } from "../kit/read-only-hints.ts";
import type { QwenArguments } from "./arguments.ts";
import type { QwenSettings } from "./settings.ts";

const serversSchema = z.record(z.string(), z.unknown()).catch({});

/** Returns the test of a tool. A project's server is never started, as the user may not have approved it. */
export function readOnlyTest(
  args: QwenArguments,
  qwen: QwenSettings,
  log: Logger,
): (tool: string) => Promise<boolean> {
  const hints = new ReadOnlyHints(log);
  return async (tool) => {
    const sources = [
      { servers: serversIn(args.value("--mcp-config") ?? "{}", qwen.cwd), isProjects: false },
      { servers: serversIn(join(qwen.cwd, ".mcp.json"), qwen.cwd), isProjects: true },
      ...qwen.files
        .toReversed()
        .map((file) => ({ servers: file.settings.mcpServers ?? {}, isProjects: file === qwen.project })),
    ];
    const owners = sources.flatMap(({ servers, isProjects }) =>
      Object.entries(servers).flatMap(([name, server]) =>
        tool.startsWith(`mcp__${name}__`) ? { name, server, isProjects } : [],
      ),
    );
    const [owner] = owners;
    const server = stdioServerSchema.safeParse(owner?.server).data;
    if (!owner || !server || owners.some(({ isProjects }) => isProjects)) return false;
    return hints.isReadOnly(tool, owner.name, async () =>
      (await listToolsOverStdio(server, qwen)).map((each) => ({
        ...each,
        name: `mcp__${owner.name}__${each.name}`,
      })),
    );
  };
}

/** The servers in some JSON, or in the file of that name. */
function serversIn(given: string, cwd: string): Record<string, unknown> {
  const path = resolve(cwd, given);
  const json = parseLenientJson(existsSync(path) ? readFileSync(path, "utf8") : given);
  const config = serversSchema.parse("value" in json ? json.value : {});
  return serversSchema.parse(config.mcpServers ?? config);
}
