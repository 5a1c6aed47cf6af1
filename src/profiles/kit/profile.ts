// The contract between the shim and a profile.
import type { Journal } from "../../session/journal/journal.ts";
import type { Session } from "../../session/session.ts";
import type { Command } from "../../system/executable.ts";
import type { Logger } from "../../system/logger.ts";
import type { Workspace } from "../../system/workspace.ts";

/** A coding agent that tether knows by name. */
export interface KnownAgent {
  name: string;
  /** Command names and packages that are this agent. */
  commands: string[];
  packages: string[];
  /** Whether a program that has one of those command names is some other program. */
  isNamesake?(program: string, launcher: Command): boolean;
}

/** How an editor talks to an agent: the Agent Client Protocol, or Claude Code's own. */
export type EditorProtocol = "acp" | "stream-json";

/** All that tether knows about an agent that it guards. Importing a profile must be cheap: every wrapped command does. */
export interface Profile extends KnownAgent {
  /** True for `--version`, `--help` and subcommands that start no agent. */
  isHousekeeping(args: string[]): boolean;
  isHeadless(args: string[], hasTerminal: boolean): boolean;
  /** Set if these arguments have an editor or another program drive it. Over ACP it is never headless. */
  editorProtocol?(args: string[]): EditorProtocol | undefined;
  /** Throws a TetherError, before the agent has started, if its guard cannot be installed. */
  installGuard(launch: AgentLaunch): Promise<Guard>;
  /** Proves afresh that the guard would load, with no model call, and returns the agent's version. */
  tryGuard(trial: Trial): Promise<string>;
}

export interface AgentCommand {
  /** What starts the agent: its binary, or `npx` and the package's name. */
  launcher: Command;
  args: string[];
}

/** What the shim gives a profile for a trial: a start of the agent that only checks its guard. */
export interface Trial {
  launcher: Command;
  workspace: Workspace;
  /** Private to this launch, and removed after it. */
  scratchFolder: string;
  serveHooks(handler: HookHandler): Promise<HookEndpoint>;
  log: Logger;
}

/** What the shim gives a profile to guard one real run of the agent. */
export interface AgentLaunch extends Trial, AgentCommand {
  session: Session;
  journal: Journal;
  /** A fresh uuid, for an agent that lets its conversation be named. */
  conversationId: string;
  headless: boolean;
  /** The editor that it serves, if any. The shim shows holds there by itself. */
  editor?: { show(message: string): void } | undefined;
  transcriptTimeoutMs: number;
}

/**
 * Answers one JSON event with JSON. `signal` aborts if the agent stops waiting, and a throw is an HTTP 500. `name` is
 * what the hook has put after the endpoint's URL. `sendAhead` sends a line of JSON before the answer, for an agent that
 * shows a hook's progress.
 */
export type HookHandler = (
  event: unknown,
  signal: AbortSignal,
  name: string,
  sendAhead: (line: object) => void,
) => Promise<object>;

export interface HookEndpoint {
  url: string;
  /** The headers that every request must carry. */
  headers: Record<string, string>;
  close(): void;
}

/** An installed guard, which the shim drives for as long as the agent runs. */
export interface Guard {
  /** The user's command, with the guard added. */
  command: Command;
  /** Variables to add to the agent's environment. */
  env?: Record<string, string>;
  /** Called once the agent has been started. */
  started(): void;
  /** Shows these lines in the agent's own interface, in place of the last ones. With no wait they are a notice. */
  showStatus(lines: string[], isWaiting: boolean): void;
  /** Called when the agent exits with a status. Returns a command to run in its place, such as one that resumes it. */
  followUp?(code: number): Promise<Command | undefined>;
  /**
   * For an agent with no stop hook: called before an ACP editor is told that a turn is over. Returns a prompt that sends
   * the agent back to work, unless `signal` has aborted.
   */
  afterTurn?(signal: AbortSignal): Promise<string | undefined>;
  /** Settings that an editor sends to the running agent, with whatever keeps the guard on. */
  guardSettings?(settings: Record<string, unknown>): Record<string, unknown>;
  /** Called once the agent has ended. Its last words may still fail the session. */
  close(): Promise<void>;
}
