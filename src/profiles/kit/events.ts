// What a profile tells the kit about its agent, and what it is answered. Nothing here belongs to any one agent.
import type { Pause } from "../../intents/pause.ts";
import type { ToolEffect, TurnEnd } from "../../session/checkpoints.ts";
import type { AgentCall } from "./tool-table.ts";

/** Everything that a profile decodes from its agent's hooks and transcript. */
export type GuardEvent = Report | Question;

/**
 * Whose event it is: the agent's own id of a conversation or a subagent. The conversation that the user is in is
 * the main agent, and any other counts as a subagent. An agent that marks its subagents may give `MAIN_AGENT` for the rest.
 */
interface Spoken {
  speaker: string;
}

/** Where the user is. Another `conversation` than the last has none of that one's plans. */
export interface Whereabouts {
  conversation: string;
  cwd?: string;
  /** Whether the agent is in its own plan mode. */
  isDrafting?: boolean;
}

/** An event that needs no answer. */
export type Report =
  | ({ kind: "moved" } & Whereabouts)
  /** The conversation has ended, and the next has no id yet. */
  | { kind: "conversationLeft" }
  /** A turn has begun, with or without a prompt. */
  | ({ kind: "turnBegan" } & Spoken)
  /** One whole message of this turn, in the model's own words. Each `channel` may carry it once. */
  | ({ kind: "text"; text: string; channel: string } & Spoken)
  /** A call has shown up before its hook, and may hold a plan. */
  | ({ kind: "callSeen"; effect: ToolEffect; channel: string } & Spoken)
  /** A call is over, and may get no `callRan`. */
  | ({ kind: "callEnded"; id: string } & Spoken)
  /** A shell command has exited with an error. This comes before its `callRan` or `callsEnded`. */
  | ({ kind: "commandFailed"; cwd: string } & Spoken)
  /** The agent has put a prompt to its user. A call of an asking tool needs no such event. */
  | ({ kind: "userAsked"; pause: Extract<Pause, "question" | "permission"> } & Spoken)
  | { kind: "userAnswered" }
  /** The main agent's turn is over with no `stop`, and its waiting hooks have been closed. */
  | { kind: "interrupted" }
  /** The user's own stop hooks have run, and may have changed the tree. */
  | { kind: "stopHooksEnded" };

/** An event whose answer the agent waits for. */
export type Question =
  /** The user has prompted. `text` is absent if none of the prompt is words. */
  | ({ kind: "prompt"; text: string | undefined } & Whereabouts)
  /** The model's next reply begins. It is for an agent with no `callsEnded`. */
  | ({ kind: "reply" } & Spoken)
  | CallEvent
  /** A call has run, perhaps with another input than was judged. `original` is what its file held before. */
  | ({ kind: "callRan"; id: string; call: AgentCall; original?: Buffer } & Spoken)
  /** Every call of a reply is over, and the model is about to be asked for its next. */
  | ({ kind: "callsEnded" } & Spoken)
  /** The model has stopped. With no `background`, that is the other speakers which are in a turn. */
  | ({ kind: "stop"; lastMessage: string; background?: TurnEnd["background"] } & Spoken)
  /** A speaker's turn is over with no `stop`. Its waiting calls are refused, and the session's turn ends with the last. */
  | ({ kind: "turnEnded" } & Spoken)
  /** A subagent has ended, in an agent that wakes its parent then. */
  | ({ kind: "subagentEnded" } & Spoken);

/** A tool is about to run. */
export interface CallEvent extends Spoken {
  kind: "call";
  call: AgentCall;
  /** What its `callRan` will name it by. If the agent gives no id, the tool's name and input will do. */
  id?: string;
  /** The call that this one is made for, which has nothing more to do itself. */
  parent?: string;
  /** The number of its reply, if no event has told the replies apart. */
  reply?: number;
  /** Whether it is an MCP tool that its server marks as read-only. It is asked only if the call would need a plan. */
  isReadOnly?(): Promise<boolean>;
  /** Resolves once the text before the call has been told. It is asked only if the call needs a plan. */
  catchUp?(): Promise<void>;
}

/** The answer to any question. With no `action`, the agent goes on as it would have. */
export type Answer =
  | { action?: undefined; tellAgent?: string; tellUser?: string }
  /** Run the call without asking the user, as it only prints a plan. */
  | { action: "approve"; tellAgent?: string }
  | { action: "refuse"; tellAgent: string }
  /** Refuse the call, and end the turn. */
  | { action: "halt"; tellAgent: string; tellUser: string }
  /** Send the agent that has stopped back to work. */
  | { action: "resume"; tellAgent: string };
