// What is kept of a session: of tether's own agent, of a pipeline, or of a wrapped command.
import type { ProcessIdentity } from "../intents/intent.ts";

export const SESSION_STATES = ["PENDING", "RUNNING", "WAITING_INPUT", "COMPLETED", "FAILED"] as const;
export type SessionState = (typeof SESSION_STATES)[number];

export const FRICTION = ["nudge", "loop_stall", "syntax_error", "tool_error", "gate_fail"] as const;
export type Friction = (typeof FRICTION)[number];
export type EventType = "ok" | Friction | "completed";

export type FailureCause =
  | "gates"
  | "steps"
  | "tokens"
  | "stall"
  | "model"
  | "held"
  | "killed"
  | "stopped"
  | "error"
  | "land_gates"
  | "land_conflict"
  | "land_blocked";

/** How a session ended or paused. `text` is its question, its deliverable, or why it failed. */
export type SessionOutcome =
  | { state: "WAITING_INPUT" | "COMPLETED"; text: string }
  | { state: "FAILED"; cause: FailureCause; text: string };

export interface SessionRecord {
  id: string;
  kind: "run" | "pipeline" | "wrap";
  agent: string;
  state: SessionState;
  goal: string;
  model: string | null;
  skill: string | null;
  /** For a pipeline's stage: the pipeline's session, and the stage's id in its file. */
  rootId: string | null;
  stage: string | null;
  worktree: string;
  cwd: string;
  /** The text of its last outcome; null while it runs. */
  result: string | null;
  failure: FailureCause | null;
  /** The data needed to resume it, which only its own kind of session can read. */
  spec: unknown;
  /** The process that runs it, or last did. */
  owner: ProcessIdentity;
  /** The step that has begun and not ended. */
  doing: RecordedStep | null;
  createdAt: number;
  updatedAt: number;
}

/** One action and its result, or a reply with no action. */
export interface RecordedStep {
  step: number;
  /** The number of the model's reply. Only one of a reply's steps has its words, reasoning and tokens. */
  reply: number;
  eventType: EventType;
  toolCmd: string | null;
  toolStdin: string | null;
  output: string;
  text: string;
  thinking: string;
  /** The tokens of the whole prompt, cached or not. */
  inputTokens: number;
  outputTokens: number;
  /** What the model's API needs to have back, such as a call's id. */
  replay: unknown;
  at: number;
  durationMs: number;
}

/** Something that a model is told between two steps. */
export interface SessionMessage {
  /** An `answer` follows a question, and a `correction` anything unfinished. `news` is of colleagues, and `notes` are from memory. */
  kind: "prompt" | "answer" | "correction" | "news" | "notes";
  text: string;
  /** The step that it follows. Null until it has been delivered. */
  afterStep: number | null;
  at: number;
}

export interface GateResult {
  command: string;
  /** A `broken` gate could not run, so it says nothing about the work. */
  outcome: "passed" | "failed" | "broken";
  exitCode: number | null;
  output: string;
  durationMs: number;
}

export interface Evidence extends GateResult {
  /** The state of the tree that the gate was run on. Null if it could not be read. */
  tree: string | null;
  /** The step that asked to finish. */
  step: number;
  at: number;
}

/** Whether it runs, or waits for an answer. */
export function isUnfinished(session: Pick<SessionRecord, "state">): boolean {
  return isUnderWay(session) || session.state === "WAITING_INPUT";
}

export function isUnderWay({ state }: Pick<SessionRecord, "state">): boolean {
  return state === "PENDING" || state === "RUNNING";
}
