import * as z from "zod";
import { tokenCount } from "../../core/reported-numbers.ts";
import { names } from "../../core/text.ts";
import { parseJson } from "../json.ts";
import { ModelError } from "../model.ts";
import { matching, type OneShotAgent } from "./agent.ts";

/** Codex has no switch for all tools. Its script tool is still offered, but fails without `code_mode_host`. */
const FEATURES_OFF = names(`hooks plugins apps memories shell_tool unified_exec shell_snapshot code_mode_host
  multi_agent view_image image_generation browser_use computer_use goals sleep_tool tool_suggest
  daemon_auto_start unbounded_connection_retries`).map((feature) => `features.${feature}=false`);
const SETTINGS = names(`approval_policy="never" web_search="disabled" notify=[] agents.enabled=false
  project_doc_max_bytes=0 skills.include_instructions=false include_environment_context=false
  include_permissions_instructions=false`);

const serversSchema = z.array(z.object({ name: z.string() }));
const messageSchema = z.object({
  type: z.literal("item.completed"),
  item: z.object({ type: z.literal("agent_message"), text: z.string() }),
});
const completionSchema = z.object({
  type: z.literal("turn.completed"),
  usage: z.object({ input_tokens: tokenCount, output_tokens: tokenCount }),
});
const failureSchema = z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) });

export const codex: OneShotAgent = {
  signIn: "codex login",

  async invocation({ systemFile, query }) {
    // Tables are merged with the user's, so each of their servers has to be turned off by name.
    const listed = await query({ args: ["mcp", "list", "--json", ...overriding(FEATURES_OFF)] });
    const servers = readServers(listed).map(({ name }) => `${JSON.stringify(name)}={enabled=false}`);
    const own = [
      `mcp_servers={${servers.join(",")}}`,
      `model_instructions_file=${JSON.stringify(systemFile)}`,
    ];
    return {
      args: [
        ...names("exec --json --ephemeral --skip-git-repo-check --sandbox read-only"),
        ...overriding([...FEATURES_OFF, ...SETTINGS, ...own]),
      ],
    };
  },

  read(lines) {
    const usage = matching(lines, completionSchema).at(-1)?.usage;
    return {
      text: matching(lines, messageSchema).at(-1)?.item.text ?? "",
      failure: matching(lines, failureSchema).at(-1)?.error.message,
      inputTokens: usage?.input_tokens ?? 0,
      outputTokens: usage?.output_tokens ?? 0,
    };
  },
};

function readServers(text: string): z.infer<typeof serversSchema> {
  const servers = serversSchema.safeParse(parseJson(text)).data;
  if (servers) return servers;
  throw new ModelError("codex's MCP servers cannot be listed. Check them with `codex mcp list --json`.", {
    isLasting: true,
  });
}

function overriding(settings: string[]): string[] {
  return settings.flatMap((setting) => ["-c", setting]);
}
