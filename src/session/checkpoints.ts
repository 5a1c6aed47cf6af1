// What a profile and a session say to each other. Nothing here belongs to any one agent.
import type { FileEdit } from "../core/edit.ts";

export type ToolEffect =
  /** It only reads, keeps the agent's own notes or asks the user. */
  | { kind: "none" }
  /** It starts a subagent, whose own calls come here in turn. */
  | { kind: "delegate" }
  | { kind: "shell"; command: string; cwd: string }
  /** It writes these files and no others. */
  | { kind: "edit"; edits: FileEdit[] }
  /** Anything else, an unknown tool included. */
  | { kind: "change" };

export const MAIN_AGENT = "";

export interface ToolCall {
  effect: ToolEffect;
  /** `MAIN_AGENT`, or a subagent's id. */
  author: string;
  /** The same for every call in one reply of that author's. */
  reply: number;
}

export interface Refused {
  allowed: false;
  tellAgent: string;
  /** The agent stops, and its user is shown this. */
  endTurn?: string;
}

export type ToolAnswer = { allowed: true; tellAgent?: string } | Refused;

export interface AssistantText {
  /** One complete message. */
  text: string;
  /** Several channels may carry the same message; each must carry it at most once. */
  channel: string;
  fromSubagent?: boolean;
}

export interface TurnEnd {
  lastMessage: string;
  /** What is still running. Subagents outrank commands. */
  background: "none" | "commands" | "subagents";
  /** Run the gates even if nothing has changed, or there is no plan. */
  alwaysVerify?: boolean;
}

export interface StopAnswer {
  /** Send the agent back to work with this. */
  resumeWith?: string;
  tellUser?: string;
  /**
   * Absent if there are no gates, none were due, or they were aborted. On `failed`, `resumeWith` is the
   * rejection. `exhausted` is the last failure allowed: the turn ends, with `tellUser` and `rejection`.
   */
  gates?: "passed" | "failed" | "exhausted";
  rejection?: string;
}
