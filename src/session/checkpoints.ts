// What a profile and a session say to each other. Nothing here belongs to any one agent.
import type { FileEdit } from "../intents/edit.ts";

export interface ShellScript {
  command: string;
  cwd: string;
  /** The text on its standard input. */
  input?: string;
}

/** What a tool call may do. */
export type ToolEffect =
  /** It only reads, keeps the agent's own notes or asks the user. */
  | { kind: "none" }
  /** It sets the agent's to-do list. `items` are the texts of the unfinished ones, which may hold a plan. */
  | { kind: "todo"; items: string[] }
  /** It starts a subagent, whose own calls come here in turn. */
  | { kind: "delegate" }
  /** `otherShell` names one, such as PowerShell, whose commands cannot be proven read-only. */
  | ({ kind: "shell"; otherShell?: string } & ShellScript)
  /** It writes these files and no others. */
  | { kind: "edit"; edits: FileEdit[] }
  /**
   * Anything else, an unknown tool included. `tool` is its name in `safe_tools`, and `why` it is no read. `mayRun` is
   * read for discards, and proves nothing.
   */
  | { kind: "change"; tool?: string; why?: string; mayRun?: ShellScript };

/** The shell script that a call runs, or may run. */
export function scriptRunBy(effect: ToolEffect): ShellScript | undefined {
  return effect.kind === "shell" ? effect : effect.kind === "change" ? effect.mayRun : undefined;
}

/** The author of every call that is no subagent's. */
export const MAIN_AGENT = "";

export interface ToolCall {
  effect: ToolEffect;
  /** `MAIN_AGENT`, or a subagent's id. */
  author: string;
  /** The reply's number, which is the same for every call in one reply of that author's. */
  reply: number;
}

/** A call that has run, but not as it was judged: a hook of the user's changed its input. */
export interface AlteredCall {
  author: string;
  /** The very effect that was given to `beforeTool`. */
  asked: ToolEffect;
  ran: ToolEffect;
  /** When it was allowed. */
  since: number;
  /** What the edited file held before, if the agent says. */
  original?: Buffer | undefined;
}

export interface CallRefusal {
  allowed: false;
  tellAgent: string;
  /** If set, the agent stops, and its user is shown this. */
  endTurn?: string;
}

export interface CallPermission {
  allowed: true;
  tellAgent?: string;
  /**
   * It is a command that only prints a plan. tether asked for that, so the user must not be asked to permit
   * it.
   */
  printsPlan?: boolean;
}

export type ToolAnswer = CallPermission | CallRefusal;

/** How the model's words came to be heard. */
export interface Source {
  /**
   * The way by which they came. Several channels may carry the same message or call; each must carry it at
   * most once.
   */
  channel: string;
  /** A subagent's id. Without one, the words are the main agent's. */
  author?: string | undefined;
}

export interface AssistantText extends Source {
  /** One complete message. */
  text: string;
}

export interface TurnEnd {
  lastMessage: string;
  /** The work that is still running. Subagents outrank commands, and a server is no work. */
  background: "none" | "commands" | "subagents";
  /** Run the gates even if nothing has changed, or there is no plan. */
  alwaysVerify?: boolean;
}

export interface StopAnswer {
  /** Send the agent back to work with this. */
  resumeWith?: string;
  tellUser?: string;
  /**
   * How the gates ran. Absent if there are none, none were due, or they were aborted. On `failed`, `resumeWith` is the
   * rejection. `exhausted` is the last failure allowed: the turn ends, with `tellUser` and `rejection`.
   */
  gates?: "passed" | "failed" | "exhausted";
  rejection?: string;
}
