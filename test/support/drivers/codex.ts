import { MCP_SERVER } from "../sandbox.mjs";
import { call } from "../scripted-model.mjs";
import { openTerminal } from "../terminal.ts";

/** Codex's current models call every tool from a script. */
const script = (tool, input) => call("exec", `text(await tools.${tool}(${JSON.stringify(input)}))`);
export const patchOf = (body) => `*** Begin Patch\n${body}\n*** End Patch`;
const signed = (sign, text) => text.trimEnd().replace(/^/gm, sign);

export const codex = {
  name: "codex",
  read: (path) => codex.shell(`cat ${path}`),
  write: (path, content) => script("apply_patch", patchOf(`*** Add File: ${path}\n${signed("+", content)}`)),
  edit: (path, old, text) =>
    script("apply_patch", patchOf(`*** Update File: ${path}\n@@\n${signed("-", old)}\n${signed("+", text)}`)),
  shell: (cmd, options = {}) => script("exec_command", { cmd, ...options }),
  todo: (step) => script("update_plan", { plan: [{ step, status: "in_progress" }] }),
  mcp: (tool, input) => script(`mcp__files__${tool}`, input),
  delegate: () => [call("collaboration.spawn_agent", { task_name: "writer", message: "Write it" })],

  /** `args` follow `exec` when headless. `config` is added to the user's config.toml. */
  async start(
    mode,
    sandbox,
    model,
    { flags = [], args = [], prompt = "Do the task", config = "", hasMcp, asksForShell, ...options } = {},
  ) {
    if (hasMcp) config += `\nmcp_servers.files = { command = "node", args = ["${MCP_SERVER}"] }`;
    if (asksForShell) args = ["-c", 'approval_policy="on-request"', "--sandbox", "workspace-write", ...args];
    configureCodex(sandbox, model, { config, home: options.env?.CODEX_HOME });
    const command = ["tether", "wrap", ...flags, "codex"];
    if (mode === "headless") {
      const run = sandbox.start([...command, "exec", ...args, prompt], options);
      const interrupt = () => run.kill("SIGINT");
      return {
        pid: run.pid,
        shown: () => run.stderr,
        said: () => run.stdout,
        quit: () => run.ended,
        interrupt,
      };
    }
    const terminal = openTerminal(sandbox, [...command, ...args], options);
    const submit = (line) => submitIn(terminal, line);
    await terminal.shows(/GPT-6\.2-Sol \w+.* · /);
    await submit(prompt);
    return {
      pid: terminal.pid,
      shown: terminal.screen,
      said: terminal.screen,
      quit: () => submit("/exit").then(() => terminal.ended),
      interrupt: () => terminal.press("\x1b"),
      submit,
      terminal,
    };
  },
};

/** Points Codex at the scripted model, keeps it offline, and answers the questions of a first start. */
export function configureCodex(sandbox, model, { config = "", home = `${sandbox.home}/.codex` } = {}) {
  return sandbox.write(
    `${home}/config.toml`,
    `model = "gpt-6.2-sol"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "${model.url}/v1", wire_api = "responses" }
sandbox_mode = "danger-full-access"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
tools.update_plan.enabled = true
tui.animations = false
tui.show_tooltips = false
tui.disable_paste_burst = true
tui.screen_reader_detection_done = true
projects."${sandbox.repo}".trust_level = "trusted"
${config}
`,
  );
}

async function submitIn(terminal, line) {
  terminal.press(line);
  await terminal.shows(new RegExp(`^[›»] ${line}`, "m"));
  terminal.press("\r");
}
