// Runs inside OpenCode, which loads a copy of this one file as it is. So it imports nothing of tether's
// but types, and exports nothing but the plugin.
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import type { Hooks, OpenCodeMessage, Part, PluginInput } from "./plugin-api.ts";
import type { LocalServer, PluginAnswers, PluginLink, PluginRequest } from "./protocol.ts";

const NO_VERDICT = "This call was not run, and no changes can be made just now. Stop here.";

const link: PluginLink = JSON.parse(readFileSync(new URL("link.json", import.meta.url), "utf8"));

export async function TetherGuard(input: PluginInput): Promise<Hooks> {
  const { directory, worktree } = input;
  const { isOutsider, enabledProviders } = await ask({
    kind: "hello",
    pid: process.pid,
    directory,
    worktree,
  });
  const ownVariables = Object.entries(link.ownVariables);
  const servers = new Map<string, LocalServer>();
  return {
    async config(config) {
      if (config.enabled_providers?.[0] === link.noProvider) {
        if (enabledProviders) config.enabled_providers = enabledProviders;
        else delete config.enabled_providers;
      }
      // A server's variable cannot be unset here, but empty means the same to npm and OpenCode.
      const blanked = Object.fromEntries(ownVariables.map(([name, value]) => [name, value ?? ""]));
      for (const [name, server] of Object.entries(config.mcp ?? {})) {
        if (server.type !== "local") continue;
        server.environment = { ...blanked, ...server.environment };
        if (server.enabled !== false) servers.set(`${name.replace(/[^\w-]/g, "_")}_`, { ...server, name });
      }
    },
    // Hides tether's variables from commands. They have to stay in `process.env`, from which OpenCode reloads its
    // config.
    async "shell.env"(_, { env }) {
      for (const [name, value] of ownVariables) env[name] ??= value ?? undefined;
    },
    ...(isOutsider !== true && checkpoints(input, servers)),
  };
}

/** The hooks that ask the shim. `servers` are the local MCP servers, by the prefix of their tools' names. */
function checkpoints({ client, directory, worktree }: PluginInput, servers: Map<string, LocalServer>): Hooks {
  const parents = new Map<string, string | undefined>();
  /**
   * Each session's turn, aborted while it is idle. OpenCode would still run a call that is allowed after an
   * interrupt.
   */
  const turns = new Map<string, AbortController>();
  const compacting = new Set<string>();
  const unsent: unknown[] = [];
  let sending: Promise<unknown> = Promise.resolve();

  function turnOf(sessionID: string): AbortController {
    const turn = turns.get(sessionID) ?? new AbortController();
    turns.set(sessionID, turn);
    return turn;
  }

  async function parentOf(id: string): Promise<string | undefined> {
    return parents.has(id) ? parents.get(id) : (await client.session.get({ path: { id } })).data?.parentID;
  }

  async function flush(): Promise<void> {
    sending = sending
      .then(() => (unsent.length > 0 ? ask({ kind: "events", events: unsent.splice(0) }) : undefined))
      .catch(() => {});
    await sending;
  }

  return {
    async event({ event }) {
      const { sessionID = "", info, status } = event.properties ?? {};
      if (event.type === "session.created" && info) parents.set(info.id, info.parentID);
      if (event.type === "session.status") {
        if (status?.type === "idle") turnOf(sessionID).abort();
        else if (turnOf(sessionID).signal.aborted) turns.delete(sessionID);
      }
      if (!link.forwardsEvents) return;
      unsent.push(event);
      await flush();
    },

    async "chat.message"({ sessionID }, { parts }) {
      const isSynthetic = parts.every((part) => part.synthetic);
      const text = parts
        .flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : []))
        .join("\n");
      const parentID = await parentOf(sessionID);
      const { replaceWith } = await ask({
        kind: "prompt",
        sessionID,
        directory,
        parentID,
        isSynthetic,
        text,
      });
      if (replaceWith && parts[0]) Object.assign(parts[0], { text: replaceWith, synthetic: true });
    },

    async "experimental.session.compacting"({ sessionID }) {
      compacting.add(sessionID);
    },

    async "experimental.chat.messages.transform"(_, { messages }) {
      for (const { parts } of messages) parts.forEach(restoreCommand);
      const prompt = messages.findLast(({ info }) => info.role === "user")?.info;
      if (!prompt || compacting.delete(prompt.sessionID)) return;
      const { sessionID, agent, model } = prompt;
      const lastMessageID = messages.at(-1)?.info.id ?? prompt.id;
      const { notes } = await ask({
        kind: "step",
        sessionID,
        directory,
        lastMessageID,
        speaker: { agent, model },
        failedIn: messages.at(-1)?.parts.flatMap(folderOfFailure) ?? [],
      });
      for (const { after, text } of notes) addNote(messages, prompt, after, text);
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const { signal } = turnOf(sessionID);
      const server = [...servers].find(([prefix]) => tool.startsWith(prefix))?.[1];
      const call = { kind: "tool", sessionID, directory, worktree, callID, tool, args, server } as const;
      const answer = await ask(call, signal).catch(() => undefined);
      if (!answer || signal.aborted) throw new Error(NO_VERDICT);
      if (answer.allowed === true) {
        // A plugin cannot permit a call, but comments need no permission.
        if (answer.printsPlan) args.command = String(args.command).replace(/^/gm, link.commentMark);
        return;
      }
      if (answer.abortSession) client.session.abort({ path: { id: answer.abortSession } }).catch(() => {});
      throw new Error(answer.reason ?? NO_VERDICT);
    },

    // `opencode run` exits as soon as it is idle, and its last words must reach the shim first.
    "experimental.text.complete": flush,
    dispose: flush,
  };
}

/** The model is shown its plan's command as it wrote it, or it would copy the comments. */
function restoreCommand({ state }: Part): void {
  const command = state?.input?.command;
  if (state && typeof command === "string" && command.startsWith(link.commentMark))
    state.input = { ...state.input, command: command.replaceAll(link.commentMark, "") };
}

/** The `workdir` of a command that failed. No hook reports that: to OpenCode, such a call has completed. */
function folderOfFailure({ state }: Part): string[] {
  const exit = state?.metadata?.exit;
  return exit === undefined || exit === 0 ? [] : [String(state?.input?.workdir ?? "")];
}

/** Adds a note to what the model is sent. The stored conversation, which the user sees, stays as it is. */
function addNote(
  messages: OpenCodeMessage[],
  prompt: OpenCodeMessage["info"],
  after: string,
  text: string,
): void {
  const index = messages.findIndex(({ info }) => info.id === after);
  const message = messages[index];
  const part = { type: "text", text, synthetic: true };
  if (message?.info.role === "user") message.parts.push(part);
  else if (message)
    messages.splice(index + 1, 0, { info: { ...prompt, id: `${after}-note` }, parts: [part] });
}

/**
 * Asks the shim, over a plain socket: `fetch` here gives up on a long hold, and would send the token to the
 * user's proxy.
 */
async function ask<R extends PluginRequest>(
  request: R,
  signal?: AbortSignal,
): Promise<PluginAnswers[R["kind"]]> {
  signal?.throwIfAborted();
  const body = JSON.stringify(request);
  const headers = Object.entries({ ...link.headers, "Content-Length": Buffer.byteLength(body) });
  const socket = connect(link.port, "127.0.0.1");
  const hangUp = (): void => void socket.destroy();
  signal?.addEventListener("abort", hangUp);
  const chunks: Buffer[] = [];
  await new Promise((resolve) => {
    socket.on("data", (chunk) => chunks.push(chunk));
    socket.on("error", resolve).on("close", resolve);
    socket.write(["POST / HTTP/1.0", ...headers.map((header) => header.join(": ")), "", body].join("\r\n"));
  });
  signal?.removeEventListener("abort", hangUp);

  const answer = /^HTTP\/1\.\d 200 .*?\r\n\r\n(.*)$/s.exec(Buffer.concat(chunks).toString())?.[1];
  if (answer === undefined) throw new Error("`tether wrap` does not answer. Start OpenCode again.");
  return JSON.parse(answer);
}
