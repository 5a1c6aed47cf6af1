// What end-to-end tests do in a sandbox, in the user's words.
import { expect, onTestFinished } from "vitest";
import { processFacts } from "../../src/system/processes.ts";
import { callsWait, intents, logOf, reaches } from "./intents.ts";
import { Sandbox } from "./sandbox.mjs";
import { call } from "./scripted-model.mjs";
import { openTerminal } from "./terminal.ts";

export { callsWait, intents, logOf, reaches };

export const FILES = {
  "src/auth.js": "function signIn() {}\n\nfunction signOut() {}\n",
  "src/store.js": "class SessionStore {}\n",
  "package.json": "{}\n",
};
export const SIGN_IN = { summary: "Harden sign-in", changes: ["src/auth.js#signIn"] };
export const STORE = { summary: "Expire sessions", changes: ["src/store.js#SessionStore"] };
export const MAY_EDIT = ["--permission-mode", "acceptEdits", "--allowedTools=Bash"];

export function newSandbox(options = {}) {
  const sandbox = new Sandbox({ files: FILES, ...options });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

export const write = (sandbox, path = "out.txt") =>
  call("Write", { file_path: sandbox.path(path), content: "written" });

export const isGone = (pid) => processFacts(pid)?.zombie ?? true;

export async function submissions(sandbox) {
  return (await logOf(sandbox)).filter(({ event }) => event === "submit").map(({ message }) => message);
}

export function planFile(sandbox, plan) {
  return sandbox.write(
    `${sandbox.root}/plan-${crypto.randomUUID()}.json`,
    JSON.stringify({ steps: [], ...plan }),
  );
}

/** A generic command on this plan, which runs until `finish` is called. */
export function startCommand(sandbox, plan, { flags = [], ...options } = {}) {
  const command = [
    "tether",
    "wrap",
    ...flags,
    "--plan-file",
    planFile(sandbox, plan),
    "sh",
    "-c",
    "echo started; cat",
  ];
  const run = sandbox.start(command, { ...options, input: null });
  run.finish = () => run.stdin.end() && run.ended;
  return run;
}

/** Someone else at work on src/auth.js. */
export async function startColleague(
  sandbox,
  plan = { ...SIGN_IN, summary: "Rewrite sign-in" },
  options = {},
) {
  const run = startCommand(sandbox, plan, options);
  await expect.poll(() => run.stdout).toBe("started\n");
  return Object.assign(run, { intent: await reaches(sandbox, plan.summary, "active") });
}

export function startClaude(
  sandbox,
  model,
  { flags = [], args = MAY_EDIT, prompt = "Do the task", ...options } = {},
) {
  const env = { ANTHROPIC_BASE_URL: model.url, ...options.env };
  return sandbox.start(["tether", "wrap", ...flags, "claude", "-p", prompt, ...args], { ...options, env });
}

export async function startTui(sandbox, model, { flags = [], args = MAY_EDIT, ...options } = {}) {
  const env = { ANTHROPIC_BASE_URL: model.url, ...options.env };
  const terminal = openTerminal(sandbox, ["tether", "wrap", ...flags, "claude", ...args], {
    ...options,
    env,
  });
  await terminal.shows(/^❯/m);
  return terminal;
}

/** Starts an agent on a prompt in either mode. `shown` is where its user would see a hold. */
export async function startAgent(mode, sandbox, model, options = {}) {
  if (mode === "headless") {
    const run = startClaude(sandbox, model, options);
    return { pid: run.pid, shown: () => run.stderr, said: () => run.stdout, quit: () => run.ended };
  }
  const terminal = await startTui(sandbox, model, options);
  await terminal.submit(options.prompt ?? "Do the task");
  const quit = () => terminal.submit("/exit").then(() => terminal.ended);
  return { pid: terminal.pid, shown: terminal.screen, said: terminal.screen, quit, terminal };
}

export const MODES = ["headless", "TUI"];
