import { join } from "node:path";
import { expect } from "vitest";
import { MCP_SERVER, PROJECT } from "../sandbox.mjs";
import { call } from "../scripted-model.mjs";
import { openTerminal } from "../terminal.ts";

/** The guard's proof and what Copilot unpacks at its first start, which every test shares. */
const CACHE = join(PROJECT, "node_modules/.cache/tether/copilot");

export const copilot = {
  name: "copilot",
  read: (path) => call("view", { path }),
  write: (path, file_text) => call("create", { path, file_text }),
  edit: (path, old_str, new_str) => call("edit", { path, old_str, new_str }),
  shell: (command, options = {}) => call("bash", { command, description: "Run it", ...options }),
  todo: (text) =>
    call("sql", {
      description: "Note it",
      query: `INSERT OR REPLACE INTO todos (id, title) VALUES ('1', '${text.replaceAll("'", "''")}')`,
    }),
  mcp: (tool, input) => call(`files-${tool}`, input),
  delegate: (mode = "background") => [
    call("task", {
      name: "writer",
      description: "Write",
      prompt: "Write it",
      agent_type: "general-purpose",
      mode,
    }),
  ],

  async start(
    mode,
    sandbox,
    model,
    { flags = [], args = [], prompt = "Do the task", hasMcp, asksForShell, ...given } = {},
  ) {
    const options = { ...given, env: { ...configureCopilot(sandbox, model, { hasMcp }), ...given.env } };
    const approval = asksForShell ? "--allow-tool=write" : "--allow-all";
    const command = ["tether", "wrap", ...flags, "copilot", approval, ...args];
    if (mode === "headless") {
      const run = sandbox.start([...command, "-p", prompt], options);
      const interrupt = () => run.kill("SIGTERM");
      return {
        pid: run.pid,
        shown: () => run.stderr,
        said: () => run.stdout,
        quit: () => run.ended,
        interrupt,
      };
    }
    const terminal = openTerminal(sandbox, [...command, "-i", prompt], options);
    const submit = async (line) => {
      terminal.press(line);
      await terminal.shows(new RegExp(`[❯┃] ${line}`));
      terminal.press("\r");
    };
    const isWorking = () => terminal.screen().includes("esc interrupt");
    const isStalled = () => terminal.screen().includes("Press Ctrl-C to end it");
    const interrupt = () => {
      terminal.press("\x03");
      return expect.poll(isWorking).toBe(false);
    };
    const quit = async () => {
      await expect.poll(() => isStalled() || !isWorking()).toBe(true);
      if (isWorking()) await interrupt();
      await submit("/exit");
      return terminal.ended;
    };
    return {
      pid: terminal.pid,
      shown: terminal.screen,
      said: terminal.screen,
      quit,
      interrupt,
      submit,
      terminal,
    };
  },
};

/** Installs Copilot CLI, and has it trust the sandbox. Returns the variables that point it at the scripted model, offline. */
export function configureCopilot(sandbox, model, { hasMcp } = {}) {
  const write = (file, value) => sandbox.write(`${sandbox.home}/.copilot/${file}`, JSON.stringify(value));
  sandbox.addAgent("copilot");
  write("config.json", { trustedFolders: [sandbox.root] });
  if (hasMcp) write("mcp-config.json", { mcpServers: { files: { command: "node", args: [MCP_SERVER] } } });
  return {
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: `${model.url}/copilot/v1`,
    COPILOT_MODEL: "scripted",
    XDG_CACHE_HOME: CACHE,
  };
}
