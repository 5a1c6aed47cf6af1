import { MAY_EDIT, startAgent } from "../acting.ts";
import { MCP_SERVER } from "../sandbox.mjs";
import { bash, call, delegate } from "../scripted-model.mjs";

export const claude = {
  name: "claude",
  /** Its hook can end a turn, so no further model call is made. */
  endsTurns: true,
  read: (file_path) => call("Read", { file_path }),
  write: (file_path, content) => call("Write", { file_path, content }),
  /** `old` and `text` are whole lines. */
  edit: (file_path, old, text) => call("Edit", { file_path, old_string: old, new_string: text }),
  shell: bash,
  todo: (text) => call("TaskCreate", { subject: "Plan", description: text }),
  /** A tool of the server `files`, which the option `hasMcp` sets up. */
  mcp: (tool, input) => call(`mcp__files__${tool}`, input),
  /** The blocks of a reply that starts one subagent. */
  delegate: () => [delegate()],

  /**
   * Runs it under `tether wrap` on a prompt, allowed to edit and run commands with no question asked.
   * With `asksForShell`, the user's settings have it ask before a command.
   */
  async start(mode, sandbox, model, { hasMcp, asksForShell, ...options } = {}) {
    const mcpServers = { files: { command: "node", args: [MCP_SERVER], alwaysLoad: true } };
    const args = [
      ...(asksForShell ? ["--permission-mode", "manual", "--allowedTools=Write"] : MAY_EDIT),
      ...(hasMcp ? ["--allowedTools=mcp__files", `--mcp-config=${JSON.stringify({ mcpServers })}`] : []),
    ];
    const env = { CLAUDE_CODE_ENABLE_TODO_TOOLS: "1", ...options.env };
    const agent = await startAgent(mode, sandbox, model, { args, ...options, env });
    const interrupt = () =>
      agent.terminal ? agent.terminal.press("\x1b") : process.kill(agent.pid, "SIGTERM");
    return { ...agent, interrupt };
  },
};
