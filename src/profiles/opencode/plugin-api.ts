// As much of OpenCode's interface for plugins as tether's uses.
import type { LocalServer, Speaker } from "./protocol.ts";

export interface PluginInput {
  directory: string;
  worktree: string;
  client: {
    session: {
      get(session: { path: { id: string } }): Promise<{ data?: { parentID?: string } }>;
      abort(session: { path: { id: string } }): Promise<unknown>;
    };
  };
}

export interface Part {
  type: string;
  text?: string;
  /** Whether only the model reads this part, and the user is not shown it. */
  synthetic?: boolean;
  /** The state of a tool call. A command's `exit` is null if it was cut short. */
  state?: { input?: Record<string, unknown>; metadata?: { exit?: unknown } };
}

export interface OpenCodeMessage {
  info: Speaker & { id: string; sessionID: string; role: string };
  parts: Part[];
}

interface Config {
  enabled_providers?: string[];
  mcp?: Record<string, Omit<LocalServer, "name"> & { type?: string; enabled?: boolean }>;
}

interface Event {
  type: string;
  properties?: { sessionID?: string; info?: { id: string; parentID?: string }; status?: { type: string } };
}

/** A plugin's hook. OpenCode waits for it, and then uses `output` as it has been left. */
type Hook<Input, Output = unknown> = (input: Input, output: Output) => Promise<void>;

export interface Hooks {
  config?(config: Config): Promise<void>;
  event?(input: { event: Event }): Promise<void>;
  dispose?(): Promise<void>;
  "shell.env"?: Hook<unknown, { env: Record<string, string | undefined> }>;
  "chat.message"?: Hook<{ sessionID: string }, { parts: Part[] }>;
  /** A throw refuses the call, and the model reads its message. */
  "tool.execute.before"?: Hook<
    { tool: string; sessionID: string; callID: string },
    { args: Record<string, unknown> }
  >;
  /** Runs before each request to the model, and after `compacting` for a summary. */
  "experimental.chat.messages.transform"?: Hook<unknown, { messages: OpenCodeMessage[] }>;
  "experimental.session.compacting"?: Hook<{ sessionID: string }>;
  "experimental.text.complete"?: Hook<unknown>;
}
