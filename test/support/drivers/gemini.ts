import { join } from "node:path";
import { expect } from "vitest";
import { MCP_SERVER, PROJECT } from "../sandbox.mjs";
import { call } from "../scripted-model.mjs";
import { openTerminal } from "../terminal.ts";

const EMPTY_PROMPT = "Type your message";

export const gemini = {
  name: "gemini",
  endsTurns: true,
  read: (file_path) => call("read_file", { file_path }),
  write: (file_path, content) => call("write_file", { file_path, content }),
  edit: (file_path, old_string, new_string) =>
    call("replace", { file_path, instruction: "Edit it", old_string, new_string }),
  shell: (command) => call("run_shell_command", { command }),
  todo: (description) => call("write_todos", { todos: [{ description, status: "in_progress" }] }),
  mcp: (tool, input) => call(`mcp_files_${tool}`, input),
  delegate: () => [call("invoke_agent", { agent_name: "generalist", prompt: "Write it" })],

  /** `settings` are added to the user's settings.json. */
  async start(
    mode,
    sandbox,
    model,
    { flags = [], args = [], prompt = "Do the task", settings, hasMcp, asksForShell, ...options } = {},
  ) {
    const mcpServers = hasMcp ? { files: { command: "node", args: [MCP_SERVER] } } : {};
    const env = { ...configureGemini(sandbox, model, { mcpServers, ...settings }), ...options.env };
    const command = [
      "tether",
      "wrap",
      ...flags,
      "gemini",
      `--approval-mode=${asksForShell ? "auto_edit" : "yolo"}`,
      ...args,
    ];
    if (mode === "headless") {
      const run = sandbox.start([...command, "-p", prompt], { ...options, env });
      const interrupt = () => run.kill("SIGINT");
      return {
        pid: run.pid,
        shown: () => run.stderr,
        said: () => run.stdout,
        quit: () => run.ended,
        interrupt,
      };
    }
    const terminal = openTerminal(sandbox, [...command, "-i", prompt], { ...options, env });
    const submit = (line) => submitIn(terminal, line);
    await terminal.shows(`> ${prompt}`);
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

/** Points Gemini CLI at the scripted model, keeps it offline and quick, and returns its variables. */
export function configureGemini(sandbox, model, settings = {}) {
  sandbox.addAgent("gemini");
  sandbox.write(
    `${sandbox.home}/.gemini/settings.json`,
    JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      model: { name: "gemini-2.5-pro", skipNextSpeakerCheck: true },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      tools: { useRipgrep: false },
      ui: { showSpinner: false, hideBanner: true, hideTips: true },
      ...settings,
    }),
  );
  return {
    GEMINI_API_KEY: "scripted",
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    // Otherwise it loads all of itself only to start itself again.
    GEMINI_CLI_NO_RELAUNCH: "true",
    NODE_COMPILE_CACHE: join(PROJECT, "node_modules/.cache/tether/gemini-bytecode"),
  };
}

async function submitIn(terminal, line) {
  await expect.poll(terminal.screen).not.toContain("esc to cancel");
  await terminal.shows(EMPTY_PROMPT);
  terminal.press(line.slice(0, 4));
  // Until its commands have loaded, and so are suggested, it takes one for a prompt.
  if (line.startsWith("/")) await terminal.shows(new RegExp(`^ +${line.slice(1).split(" ")[0]}\\b`, "m"));
  terminal.press(line.slice(4));
  await terminal.shows(new RegExp(`^ ?[>*] ${line}`, "m"));
  // An Enter that comes soon after the text is taken as part of a paste.
  const isSent = () => {
    const isOver = new RegExp(`${EMPTY_PROMPT}|Interaction Summary`).test(terminal.screen());
    if (!isOver) terminal.press("\r");
    return isOver;
  };
  await expect.poll(isSent, { interval: 500 }).toBe(true);
}
