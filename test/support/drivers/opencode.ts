import { mkdirSync } from "node:fs";
import { expect } from "vitest";
import { MCP_SERVER } from "../sandbox.mjs";
import { call } from "../scripted-model.mjs";
import { openTerminal } from "../terminal.ts";

const STARTING = { timeout: 120_000 };

/** A run is too short for its engine to gain by compiling or collecting garbage early. These only save CPU. */
const SHORT_RUN = {
  BUN_JSC_thresholdForJITAfterWarmUp: "3000",
  BUN_JSC_thresholdForJITSoon: "1000",
  BUN_JSC_thresholdForOptimizeAfterWarmUp: "30000",
  BUN_JSC_thresholdForOptimizeAfterLongWarmUp: "30000",
  BUN_JSC_thresholdForOptimizeSoon: "30000",
  BUN_JSC_useFTLJIT: "0",
  BUN_JSC_useOMGJIT: "0",
  BUN_JSC_gcMaxHeapSize: String(256 * 2 ** 20),
  BUN_JSC_useConcurrentGC: "0",
  BUN_JSC_numberOfGCMarkers: "1",
  BUN_GC_TIMER_DISABLE: "1",
};

export const OFFLINE = {
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  npm_config_offline: "true",
  ...SHORT_RUN,
};

export const opencode = {
  name: "opencode",
  read: (filePath) => call("read", { filePath }),
  write: (filePath, content) => call("write", { filePath, content }),
  edit: (filePath, oldString, newString) => call("edit", { filePath, oldString, newString }),
  shell: (command) => call("bash", { command, description: "Run it" }),
  todo: (content) => call("todowrite", { todos: [{ content, status: "in_progress", priority: "high" }] }),
  mcp: (tool, input) => call(`files_${tool}`, input),
  delegate: () => [call("task", { description: "Write", prompt: "Write it", subagent_type: "general" })],

  /** Resolves once the model has been asked, as starting can take longer than a test's other waits. */
  async start(mode, sandbox, model, { hasMcp, asksForShell, ...options } = {}) {
    const config = {
      ...(hasMcp && { mcp: { files: { type: "local", command: ["node", MCP_SERVER] } } }),
      ...(asksForShell && { permission: { bash: "ask" } }),
      ...options.config,
    };
    const agent = await (mode === "headless" ? startRun : startTui)(sandbox, model, { ...options, config });
    await expect.poll(() => model.requests.length, STARTING).toBeGreaterThan(0);
    return agent;
  },
};

/**
 * Points the user's own config at the scripted model. OpenCode gives `apply_patch` only to models named so.
 * Its own snapshots take some fifty runs of git, so they are off unless a test is about the order of its events.
 */
export function configure(sandbox, model, config = {}, { isFirstStart = false, hasSnapshots = false } = {}) {
  if (!isFirstStart) fillCaches(sandbox);
  const scripted = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${model.url}/v1`, apiKey: "scripted" },
    models: { plain: {}, "gpt-5": {} },
  };
  return sandbox.write(
    `${sandbox.home}/.config/opencode/opencode.json`,
    JSON.stringify({
      $schema: "https://opencode.ai/config.json",
      model: "scripted/plain",
      enabled_providers: ["scripted"],
      provider: { scripted },
      snapshot: hasSnapshots,
      ...config,
    }),
  );
}

/** Spares it two fifths of its CPU: an npm install that fails, and reading in every provider's models. */
function fillCaches(sandbox) {
  const folder = `${sandbox.home}/.config/opencode`;
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };
  sandbox.write(`${folder}/package-lock.json`, JSON.stringify(lock));
  mkdirSync(`${folder}/node_modules`, { recursive: true });
  sandbox.write(`${sandbox.home}/.cache/opencode/models.json`, "{}");
}

/** Options that start it through a script, which runs `body` except in tether's trial start. */
export function behindScript(sandbox, body) {
  const script = `#!/bin/sh\ncase $1 in --version|debug) exec opencode "$@";; esac\n${body}\n`;
  return { flags: ["--profile", "opencode"], command: [sandbox.write(`${sandbox.bin}/mine`, script, 0o755)] };
}

export function startRun(sandbox, model, options = {}) {
  const { flags = [], command = ["opencode"], args = [], prompt = "Do the task", config, cwd, env } = options;
  configure(sandbox, model, config, options);
  const run = sandbox.start(
    ["tether", "wrap", ...flags, ...command, "run", prompt, "--title=Task", ...args],
    {
      cwd,
      env: { ...OFFLINE, ...env },
    },
  );
  return {
    pid: run.pid,
    shown: () => run.stderr,
    said: () => run.stdout,
    quit: () => run.ended,
    interrupt: () => run.kill("SIGTERM"),
  };
}

export function openTui(
  sandbox,
  model,
  { flags = [], command = ["opencode"], args = [], config, cwd, env, ...options } = {},
) {
  configure(sandbox, model, config, options);
  return openTerminal(sandbox, ["tether", "wrap", ...flags, ...command, ...args], {
    cwd,
    env: { ...OFFLINE, ...env },
  });
}

export async function startTui(sandbox, model, options = {}) {
  const terminal = openTui(sandbox, model, options);
  await expect.poll(terminal.screen, STARTING).toMatch(/Ask anything.*Build/s);
  /** Enter is a key of its own: arriving with the text, it would be taken as part of a paste. */
  async function submit(line) {
    terminal.press(line);
    await terminal.shows(line);
    terminal.press("\r");
  }
  await submit(options.prompt ?? "Do the task");
  return {
    pid: terminal.pid,
    terminal,
    submit,
    shown: () => toastOn(terminal.screen()),
    said: terminal.screen,
    quit: () => submit("/exit").then(() => terminal.ended),
    async interrupt() {
      terminal.press("\x1b");
      await terminal.shows("again to interrupt");
      terminal.press("\x1b");
    },
  };
}

/** A toast has a bar on each side, and wraps its words. */
function toastOn(screen) {
  const rows = [...screen.matchAll(/┃([^┃\n]{1,60})┃/g)].map(([, row]) => row.trim());
  return rows.join(" ").trim();
}
