// The one shape that every profile gives its agent's events. Telling one twice changes nothing, bar a prompt.
import type { EventType } from "../../store/record.ts";

/** What a call does, whatever its agent names the tool. Paths are absolute. */
export type RecordedAction =
  | { kind: "shell"; command: string }
  | { kind: "view" | "write" | "replace" | "patch"; paths: string[]; content?: string }
  | { kind: "other"; tool: string; input: unknown };

export type CallOutcome = Extract<EventType, "ok" | "tool_error" | "syntax_error">;

/** One answer of a model's API. */
export interface RecordedReply {
  id: string;
  fromSubagent: boolean;
}

export type AgentEvent = { at: number } & (
  | { kind: "prompt"; text: string }
  /** The next prompt is in another conversation. */
  | { kind: "conversationLeft" }
  /** The agent has stopped, but its turn is not over while something runs in the background. */
  | { kind: "paused"; lastMessage: string }
  /** One whole block of a reply. */
  | { kind: "text" | "thinking"; reply: RecordedReply; text: string }
  /** A reply's tokens so far, not an increase. Input includes what was cached, and output includes reasoning. */
  | { kind: "usage"; reply: RecordedReply; model?: string; inputTokens: number; outputTokens: number }
  | { kind: "call"; reply: RecordedReply; callId: string; action: RecordedAction }
  /** A call's result. A later one replaces it, as when a command that was left running ends. */
  | {
      kind: "result";
      callId: string;
      outcome: CallOutcome;
      output: string;
      /** A command ran and exited with a failing status: it was not refused or cut short. */
      failedByExit?: true;
    }
);

export type EventOf<Kind extends AgentEvent["kind"]> = AgentEvent & { kind: Kind };
