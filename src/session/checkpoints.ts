// What a profile and a session say to each other. Nothing here belongs to any one agent.

export type ToolEffect =
  /** It only reads, keeps the agent's own notes, asks the user or starts a subagent. */
  | { kind: "none" }
  | { kind: "shell"; command: string }
  /** Anything else, an unknown tool included. `files` are the absolute paths that it is known to write. */
  | { kind: "change"; files: string[] };

export interface ToolCall {
  effect: ToolEffect;
  /** The same for every call in one reply of the model's. */
  reply: string;
}

export type ToolAnswer =
  | { allowed: true; tellAgent?: string }
  /** With `endTurn`, the agent stops and its user is shown that text. */
  | { allowed: false; tellAgent: string; endTurn?: string };

export interface AssistantText {
  /** One complete message. */
  text: string;
  /** Several channels may carry the same message; each must carry it at most once. */
  channel: string;
  fromSubagent?: boolean;
}

export interface TurnEnd {
  lastMessage: string;
  hasBackgroundTasks: boolean;
}

export interface StopAnswer {
  /** Send the agent back to work with this. */
  resumeWith?: string;
  tellUser?: string;
}
