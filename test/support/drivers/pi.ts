import { join } from "node:path";
import { MCP_SERVER, PROJECT } from "../sandbox.mjs";
import { call } from "../scripted-model.mjs";
import { openTerminal } from "../terminal.ts";

/** Shared by all tests, so that pi is compiled once. */
const COMPILE_CACHE = join(PROJECT, "dist/pi-compile-cache");

/** pi asks no permission itself. This is how its users have it ask. */
const ASKS_FOR_SHELL = `export default (pi) => pi.on("tool_call", async ({ toolName }, { ui }) => {
  if (toolName === "bash" && !(await ui.confirm("Run it?", ""))) return { block: true, reason: "No permission" };
});`;

/** It has no to-do list and no subagents. */
export const pi = {
  name: "pi",
  endsTurns: true,
  read: (path) => call("read", { path }),
  write: (path, content) => call("write", { path, content }),
  edit: (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] }),
  shell: (command) => call("bash", { command }),
  mcp: (tool, input) => call(`mcp__files__${tool}`, input),

  /** `extension` is the source of one that the user has installed. */
  async start(
    mode,
    sandbox,
    model,
    { flags = [], args = [], prompt = "Do the task", cwd, env, ...setup } = {},
  ) {
    configurePi(sandbox, model, setup);
    const command = ["tether", "wrap", ...flags, "pi", ...args];
    if (mode === "headless") {
      const run = sandbox.start([...command, "-p", prompt], { cwd, env });
      const interrupt = () => run.kill("SIGTERM");
      return {
        pid: run.pid,
        shown: () => run.stderr,
        said: () => run.stdout,
        quit: () => run.ended,
        interrupt,
      };
    }
    const terminal = openTerminal(sandbox, [...command, prompt], { cwd, env });
    const submit = async (line) => {
      terminal.press(line);
      await terminal.shows(new RegExp(`^ ?${line} *$`, "m"));
      terminal.press("\r");
    };
    return {
      pid: terminal.pid,
      shown: terminal.screen,
      said: terminal.screen,
      quit: () => submit("/quit").then(() => terminal.ended),
      interrupt: () => terminal.press("\x1b"),
      submit,
      terminal,
    };
  },
};

/** Puts pi on the PATH, points it at the scripted model, and keeps it offline. */
export function configurePi(sandbox, model, { hasMcp, asksForShell, extension, settings } = {}) {
  sandbox.addAgent("pi");
  Object.assign(sandbox.env, { PI_OFFLINE: "1", PI_TELEMETRY: "0", NODE_COMPILE_CACHE: COMPILE_CACHE });
  const write = (name, content) => sandbox.write(`${sandbox.home}/.pi/agent/${name}`, content);
  const scripted = {
    baseUrl: `${model.url}/v1`,
    api: "openai-completions",
    apiKey: "none",
    models: [{ id: "m" }],
  };
  write("models.json", JSON.stringify({ providers: { scripted } }));
  write("settings.json", JSON.stringify({ defaultProvider: "scripted", defaultModel: "m", ...settings }));
  const files = { command: "node", args: [MCP_SERVER], exposure: "direct" };
  if (hasMcp) write("mcp.json", JSON.stringify({ mcpServers: { files } }));
  if (asksForShell) write("extensions/asks.js", ASKS_FOR_SHELL);
  if (extension) write("extensions/mine.js", extension);
}
