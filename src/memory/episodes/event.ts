// The one shape in which every agent's work is captured. A stored event is a trace, which memories cite.
import type { Plan } from "../../intents/plan.ts";
import type { GateResult } from "../../store/record.ts";

export type EventBody =
  /** The user's own words, and the agent's id for the conversation that they are in. */
  | { type: "prompt"; text: string; conversation?: string | undefined }
  /** A plan that the master has accepted. */
  | { type: "plan"; plan: Plan }
  /** A call that has ended. `cmd` is spelt as in `turns`, and paths are relative to the worktree. */
  | {
      type: "tool";
      cmd: string;
      shell?: string;
      read: string[];
      modified: string[];
      failed: boolean;
      output: string;
    }
  | ({ type: "gate"; tree: string | null } & Omit<GateResult, "durationMs">)
  /** What the agent said at the end of a turn. */
  | { type: "reply"; text: string };

export interface CapturedEvent {
  sessionId: string;
  /** The agent's id for it, if it has one, by which a replay is known. */
  ownId?: string;
  at: number;
  body: EventBody;
}

export interface StoredEvent extends Omit<CapturedEvent, "ownId"> {
  id: string;
  /** A number that grows with every event that is stored. */
  seq: number;
  episodeId: string | null;
}

export function describeTrace(body: EventBody): [heading: string, detail: string] {
  switch (body.type) {
    case "prompt":
    case "reply":
      return [body.type, body.text];
    case "plan":
      return [`plan: ${body.plan.summary}`, body.plan.steps.join("\n")];
    case "tool":
      return [`${body.failed ? "failed call" : "call"}: ${body.cmd}`, body.output];
    case "gate":
      return [`${body.outcome} gate: ${body.command}`, body.output];
  }
}
