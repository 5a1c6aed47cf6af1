// Asks a second Claude Code for an MCP server's tools. It is sent no prompt, and runs no hook.
import { join } from "node:path";
import * as z from "zod";
import { parseJsonLines } from "../../core/json.ts";
import { writePrivateFile } from "../../system/files.ts";
import type { Trial } from "../kit/profile.ts";
import { LISTING_TIMEOUT_MS, type McpTool } from "../kit/read-only-hints.ts";
import { outcomeOf, TrialRuns } from "../kit/trial-runs.ts";
import type { ClaudeArguments } from "./arguments.ts";
import { AGENT } from "./off-switches.ts";
import type { ClaudeUserSettings } from "./user-settings.ts";

const OPTIONS_THAT_ADD_SERVERS = ["--mcp-config", "--strict-mcp-config", "--plugin-dir"];
const WITHOUT_A_PROMPT =
  "--print --verbose --input-format=stream-json --output-format=stream-json --no-session-persistence";
const STATUS_REQUEST = { type: "control_request", request_id: "tools", request: { subtype: "mcp_status" } };

export const mcpServerSchema = z.object({ name: z.string(), source: z.string().optional() });
export type McpServer = z.infer<typeof mcpServerSchema>;

const toolSchema = z.object({
  name: z.string(),
  annotations: z.object({ readOnly: z.boolean().optional() }).optional(),
});
const serverStatusSchema = mcpServerSchema.extend({ tools: z.array(toolSchema).default([]) });
const statusSchema = z.object({
  response: z.object({ response: z.object({ mcpServers: z.array(serverStatusSchema) }) }),
});

export async function listMcpTools(
  server: McpServer,
  { trial, args, user }: { trial: Trial; args: ClaudeArguments; user: ClaudeUserSettings },
): Promise<McpTool[]> {
  const file = join(trial.scratchFolder, `mcp-${crypto.randomUUID()}.json`);
  // Only a plain name can be singled out. A plugin's or a connector's has other characters.
  const onlyThisServer = /^[\w-]+$/.test(server.name) && { allowedMcpServers: [{ serverName: server.name }] };
  if (server.source === "project" && !onlyThisServer) return [];
  writePrivateFile(file, JSON.stringify({ ...user.fromFlag, ...onlyThisServer, disableAllHooks: true }));
  // `--print` would start the project's servers whether or not the user has approved them.
  const sources = user.sources.filter((source) => source !== "project" || server.source === "project");

  const answer = await new TrialRuns(AGENT, trial.launcher).run(
    [
      ...args.only(OPTIONS_THAT_ADD_SERVERS),
      ...["--settings", file, "--setting-sources", sources.join(",")],
      ...WITHOUT_A_PROMPT.split(" "),
    ],
    {
      env: { ...process.env, MCP_CONNECTION_NONBLOCKING: "0" },
      input: `${JSON.stringify(STATUS_REQUEST)}\n`,
      timeoutMs: LISTING_TIMEOUT_MS,
    },
  );
  const [status] = parseJsonLines(answer.stdout, statusSchema);
  if (!status) throw new Error(`it gave no status${outcomeOf(answer)}`);
  const listed = status.response.response.mcpServers.find(({ name }) => name === server.name);
  return (listed?.tools ?? []).map(({ name, annotations }) => ({
    name: `mcp__${server.name}__${name}`.replace(/[^\w-]/g, "_"),
    isReadOnly: annotations?.readOnly === true,
  }));
}
