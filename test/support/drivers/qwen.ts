import { join } from "node:path";
import { MCP_SERVER, PROJECT } from "../sandbox.mjs";
import { call } from "../scripted-model.mjs";
import { openTerminal } from "../terminal.ts";

/** The guard's proof and Node's compiled code, which every test shares. */
const CACHE = join(PROJECT, "node_modules/.cache/tether/qwen");
const OFFLINE = {
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
  memory: { enableManagedAutoMemory: false },
  tools: { todoWrite: { enabled: true } },
  ui: { enableFollowupSuggestions: false },
  security: { auth: { selectedType: "openai" } },
};

export const qwen = {
  name: "qwen",
  endsTurns: true,
  read: (file_path) => call("read_file", { file_path }),
  write: (file_path, content) => call("write_file", { file_path, content }),
  edit: (file_path, old_string, new_string) => call("edit", { file_path, old_string, new_string }),
  shell: (command) => call("run_shell_command", { command }),
  todo: (content) => call("todo_write", { todos: [{ id: "1", content, status: "in_progress" }] }),
  mcp: (tool, input) => call(`mcp__files__${tool}`, input),
  delegate: (run_in_background = true) => [
    call("agent", {
      description: "Write",
      prompt: "Write it",
      subagent_type: "general-purpose",
      run_in_background,
    }),
  ],

  /** `settings` are added to the user's. */
  async start(
    mode,
    sandbox,
    model,
    { flags = [], args = [], prompt = "Do the task", settings = {}, hasMcp, asksForShell, ...given } = {},
  ) {
    const mcpServers = hasMcp ? { files: { command: "node", args: [MCP_SERVER] } } : {};
    const env = { ...configureQwen(sandbox, model, { mcpServers, ...settings }), ...given.env };
    const options = { ...given, env };
    // Headless, it has no shell at all unless some command is allowed.
    const approval = asksForShell
      ? ["--allowed-tools=run_shell_command(ls)", "--approval-mode=auto-edit"]
      : ["--approval-mode=yolo"];
    const command = ["tether", "wrap", ...flags, "qwen", ...approval, ...args];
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
      await terminal.shows(new RegExp(`^[>*] ${line}`, "m"));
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

/** Installs Qwen Code and keeps it offline. Returns the variables that point it at the scripted model. */
export function configureQwen(sandbox, model, settings = {}) {
  sandbox.addAgent("qwen");
  sandbox.write(`${sandbox.home}/.qwen/settings.json`, JSON.stringify({ ...OFFLINE, ...settings }));
  return {
    OPENAI_API_KEY: "scripted",
    OPENAI_BASE_URL: `${model.url}/qwen/v1`,
    OPENAI_MODEL: "scripted",
    // It would load itself twice, to raise its limit on memory.
    QWEN_CODE_NO_RELAUNCH: "true",
    XDG_CACHE_HOME: CACHE,
    NODE_COMPILE_CACHE: join(CACHE, "compiled"),
  };
}
