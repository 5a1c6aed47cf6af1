// The library's public types. The package ships no build output, so they are written here, with no imports,
// and src/harness/library/index.ts has the compiler check the code against them.

export type SandboxMode = "read-only" | "workspace-write" | "full-access";

/** What a session's commands, edits and gates may touch. */
export declare class SandboxPolicy {
  /** The default is `workspace-write`, with the network on. */
  constructor(mode?: SandboxMode, options?: { network?: boolean });
  readonly mode: SandboxMode;
  readonly network: boolean;
  static readOnly(options?: { network?: boolean }): SandboxPolicy;
  static workspaceWrite(options?: { network?: boolean }): SandboxPolicy;
  static fullAccess(options?: { network?: boolean }): SandboxPolicy;
  /** Whether `other` is no wider than this. */
  allows(other: SandboxPolicy): boolean;
}

/** Instructions for a kind of work, with the model, tools and gates that go with it. */
export declare class Skill {
  constructor(skill: {
    name: string;
    instructions: string;
    description?: string;
    model?: string;
    tools?: string[];
    verify?: string[];
  });
  /** Finds `skills/NAME/SKILL.md` or `skills/NAME.md`, as `--skill` does, or reads the file at a path. */
  static load(nameOrPath: string, options?: { cwd?: string }): Promise<Skill>;
  readonly name: string;
  readonly description: string;
  readonly instructions: string;
  readonly model?: string;
  readonly tools?: readonly string[];
  readonly verify: readonly string[];
}

/** A command of your own. It runs in your process, outside the sandbox. */
export interface CustomTool {
  /** One word: the model calls it as `NAME ARG...`. */
  name: string;
  /** How to call it, such as `weather CITY`. With `description`, it is the tool's one line in the prompt. */
  usage?: string;
  description?: string;
  /** It changes no file, so it never waits for another agent, and a read-only session may use it. */
  readOnly?: boolean;
  /** The model is shown what this returns, or the message of what it throws. */
  run(call: {
    args: string[];
    stdin: string | undefined;
    cwd: string;
    signal: AbortSignal;
  }): string | Promise<string>;
}

export type StepEvent =
  "ok" | "nudge" | "loop_stall" | "syntax_error" | "tool_error" | "gate_fail" | "completed";

export type RunEvent =
  /** A session, or a pipeline's stage, begins or is resumed. */
  | { type: "session"; id: string; stage: string | null; model: string }
  /** The model has asked for this. `cmd` is null if it asked for nothing. */
  | { type: "action"; step: number; cmd: string | null; text: string }
  | { type: "step"; step: number; cmd: string | null; event: StepEvent; output: string }
  /** A hold, a gate that is running, a retry or a warning. */
  | { type: "note"; text: string }
  /** An event of a subagent's. `name` is what its parent calls it, such as `sub1`. */
  | { type: "subagent"; id: string; name: string; event: RunEvent };

/** The same value that `--json` prints. */
export interface SessionSummary {
  id: string;
  kind: "run" | "pipeline" | "wrap";
  agent: string;
  state: "PENDING" | "RUNNING" | "WAITING_INPUT" | "COMPLETED" | "FAILED";
  goal: string;
  model: string | null;
  skill: string | null;
  /** At most one of these three is set, by the state. */
  result: string | null;
  question: string | null;
  error: string | null;
  failure:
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
    | "land_blocked"
    | null;
  steps: number;
  /** With those of its stages and its subagents. */
  tokens: { input: number; output: number };
  /** For a stage: its pipeline's session, and its id in the file. */
  root: string | null;
  stage: string | null;
  /** For a pipeline: the stages that have begun. */
  stages: SessionSummary[];
  /** For a subagent: the run or the stage that spawned it. */
  parent: string | null;
  subagents: {
    id: string;
    name: string;
    state: SessionSummary["state"];
    /** It is `open` until its parent has taken its result and its work, or has dropped it. */
    standing: "open" | "taken" | "dropped";
    /** Null if it works in its parent's worktree. */
    branch: string | null;
  }[];
  worktree: string;
  /** Null unless a process is running it. */
  pid: number | null;
  created_at: string;
  updated_at: string;
}

export interface CommonOptions {
  /** `ollama/NAME`, `openai/NAME`, `anthropic/NAME`, `google/NAME`, or `ENDPOINT/NAME` from your config. */
  model?: string;
  sandbox?: SandboxPolicy | SandboxMode;
  /** Where it works. The default is the process's own folder. */
  cwd?: string;
  /** A budget of input and output tokens, with those of stages and subagents. */
  maxTokens?: number;
  /** A JSON Schema, or the path of one. `result` is then JSON text that fits it. */
  outputSchema?: string | object;
  /** Gives it `web fetch`, for these hosts alone: `docs.example.com`, `*.example.com` or `localhost:3000`. */
  webAllow?: readonly string[];
  onEvent?(event: RunEvent): void;
}

export interface HarnessOptions extends CommonOptions {
  /** All that it has besides `done`. The default is its skill's, or `bash`, `edit` and `mem`. */
  tools?: readonly (string | CustomTool)[];
  /** Shell commands that must exit 0 before it may finish. */
  verify?: string | readonly string[];
  skill?: string | Skill;
  maxSteps?: number;
  /** How many subagents it may spawn, up to 20. They have its custom tools too. */
  subagents?: number;
}

export interface RunOptions {
  /** Stops the session, which then resolves as FAILED and can be resumed. */
  signal?: AbortSignal;
}

export interface SendOptions extends RunOptions {
  /** A new budget for a session that is not running. What it has spent so far still counts. */
  maxTokens?: number;
}

/** `run` and `send` reject only if nothing could start. A session that fails resolves, with its `error`. */
export declare class Harness {
  constructor(options?: HarnessOptions);
  run(goal: string, options?: RunOptions): Promise<SessionSummary>;
  /** Answers or resumes a session, and runs it. One that is running gets the text at its next step. */
  send(id: string, text?: string, options?: SendOptions): Promise<SessionSummary>;
  /** Resolves when the session waits or ends, or as it then is at the time limit. */
  wait(id: string, options?: { timeoutMs?: number }): Promise<SessionSummary>;
  stop(id: string): Promise<SessionSummary>;
}

export interface PipelineOptions extends CommonOptions {
  /** Tools of your own, which stages may then name. */
  tools?: readonly CustomTool[];
}

/** What a pipeline's file holds. */
export interface PipelineDefinition {
  name?: string;
  max_steps?: number;
  max_tokens?: number;
  web_allow?: readonly string[];
  sandbox?: SandboxMode;
  network?: boolean;
  stages: readonly {
    id: string;
    goal: string;
    model?: string;
    tools?: readonly string[];
    verify?: string | readonly string[];
    skill?: string;
    max_steps?: number;
    max_tokens?: number;
    subagents?: number;
    output_schema?: string | object;
    web_allow?: readonly string[];
    sandbox?: SandboxMode;
    network?: boolean;
  }[];
}

export declare class Pipeline {
  /** From the path of a YAML file, or what one would hold. All of it is checked before a stage runs. */
  constructor(source: string | PipelineDefinition, options?: PipelineOptions);
  run(goal: string, options?: RunOptions): Promise<SessionSummary>;
  /** Skips the finished stages, and goes on under the pipeline as it is now. */
  resume(id: string, options?: RunOptions): Promise<SessionSummary>;
  send(id: string, text?: string, options?: SendOptions): Promise<SessionSummary>;
  wait(id: string, options?: { timeoutMs?: number }): Promise<SessionSummary>;
  stop(id: string): Promise<SessionSummary>;
}
