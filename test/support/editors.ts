// Editors, as far as an agent can tell: the real client libraries, started as VS Code and Zed start them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { MORE_AGENTS } from "./sandbox.mjs";

const { query } = await import(`${MORE_AGENTS}/node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs`);

/** Starts a program in the sandbox, and keeps a copy of what it prints. */
function startRecorded(sandbox, [file, ...args], { cwd = sandbox.repo, env }) {
  const child = spawn(file, args, { cwd, env });
  const output = { stdout: [], stderr: [] };
  const textOf = (name) => Buffer.concat(output[name]).toString();
  child.stdout.prependListener("data", (bytes) => output.stdout.push(bytes));
  child.stderr.on("data", (bytes) => output.stderr.push(bytes));
  const ended = once(child, "exit").then(([code]) => ({ code, stderr: textOf("stderr") }));
  sandbox.onClose(() => child.kill("SIGKILL") && ended);
  /** Every line of its standard output. Throws if one is not JSON. */
  const printed = () =>
    textOf("stdout")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { child, ended, printed };
}

/**
 * Starts `command` as an ACP agent, and allows whatever it asks permission for. `open` begins a conversation, whose
 * `prompt` resolves to the reason that its turn stopped, and whose `shown` is the text in its panel.
 */
export async function openAcpEditor(sandbox, command, { cwd = sandbox.repo, env } = {}) {
  const { child, ended, printed } = startRecorded(sandbox, command, { cwd, env: { ...sandbox.env, ...env } });
  const panels = new Map();
  const asked = [];
  const { agent } = acp
    .client({ name: "editor" })
    .onRequest("session/request_permission", ({ params }) => {
      asked.push(params.sessionId);
      const { optionId } = params.options.find(({ kind }) => kind === "allow_once");
      return { outcome: { outcome: "selected", optionId } };
    })
    .onNotification("session/update", ({ params: { sessionId, update } }) => {
      if (update.sessionUpdate === "agent_message_chunk")
        panels.set(sessionId, (panels.get(sessionId) ?? "") + update.content.text);
    })
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });

  return {
    agent,
    printed,
    quit: () => child.stdin.end() && ended,
    async open(folder = cwd) {
      const { sessionId } = await agent.request("session/new", { cwd: folder, mcpServers: [] });
      return {
        sessionId,
        shown: () => panels.get(sessionId) ?? "",
        wasAsked: () => asked.includes(sessionId),
        prompt: async (text) =>
          (await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] })).stopReason,
        cancel: () => agent.notify("session/cancel", { sessionId }),
      };
    },
  };
}

/** Starts Claude Code through the Agent SDK, with these options of its. `prompt` resolves to the turn's result. */
export function openSdkEditor(sandbox, model, { env, ...options }) {
  const prompts = new Readable({ objectMode: true, read() {} });
  const messages = [];
  let endTurn = null;
  let run = null;
  const conversation = query({
    prompt: prompts,
    options: {
      cwd: sandbox.repo,
      env: { ...sandbox.env, ANTHROPIC_BASE_URL: model.url, ...env },
      permissionMode: "default",
      canUseTool: async (_, updatedInput) => ({ behavior: "allow", updatedInput }),
      spawnClaudeCodeProcess({ command, args, ...where }) {
        run = startRecorded(sandbox, [command, ...args], where);
        return run.child;
      },
      ...options,
    },
  });
  const read = async () => {
    for await (const message of conversation) {
      messages.push(message);
      if (message.type === "result") endTurn(message);
    }
  };
  read().catch((error) => endTurn?.({ error }));

  return {
    conversation,
    printed: () => run.printed(),
    shown: () =>
      messages.flatMap(({ subtype, content }) => (subtype === "informational" ? content : [])).join("\n"),
    prompt(content) {
      prompts.push({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });
      return new Promise((resolve) => {
        endTurn = resolve;
      });
    },
    quit() {
      prompts.push(null);
      return run.ended;
    },
  };
}
