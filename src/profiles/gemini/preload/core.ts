// The parts of @google/gemini-cli-core that the preload depends on, as of 0.72.0.

export interface Core {
  BaseDeclarativeTool: { prototype: Tool };
  Config: { prototype: Config };
  GeminiChat: { prototype: Chat };
  HookSystem: { prototype: HookSystem };
  ToolRegistry: { prototype: ToolRegistry };
  Storage: { getGlobalGeminiDir(): string };
  coreEvents: { emitFeedback(severity: "info", message: string): void };
  createHookOutput(event: string, fields: object): HookOutput;
}

export interface Config {
  storage: { getProjectTempDir(): string };
  initialize(): Promise<void>;
  getRemoteAdminSettings(): unknown;
  /** `command` is what Gemini would restart itself with. */
  getSandbox(): { command?: string } | undefined;
  getEnableHooks(): boolean;
  getSessionId(): string;
  getTargetDir(): string;
  isPlanMode(): boolean;
  getActiveModel(): string;
  getDisableLLMCorrection(): boolean;
}

/** A conversation's or a subagent's context. Only a subagent has a `parentSessionId`, and `promptId` is then its id. */
export interface LoopContext {
  config: Config;
  promptId?: string;
  parentSessionId?: string;
}

export interface Chat {
  loopContext: LoopContext & { toolRegistry: ToolRegistry };
  sendMessageStream(
    model: unknown,
    message: string | Part | Part[],
    promptId: string,
    signal: AbortSignal,
    ...rest: unknown[]
  ): Promise<AsyncIterable<StreamEvent>>;
  recordCompletedToolCalls(model: string, calls: CompletedCall[]): void;
}

export interface Part {
  text?: string;
  thought?: boolean;
  functionCall?: { name?: string; args?: unknown };
  functionResponse?: { response?: { output?: unknown; error?: unknown } };
}

export interface StreamEvent {
  type: string;
  value?: Chunk;
}

export interface Chunk {
  candidates?: { content?: { parts?: Part[] } }[];
  usageMetadata?: { promptTokenCount?: number; candidatesTokenCount?: number; thoughtsTokenCount?: number };
  modelVersion?: string;
}

export interface CompletedCall {
  status: string;
  request: { callId: string; name: string; args: unknown; isClientInitiated?: boolean };
  response: { responseParts?: Part[]; errorType?: string };
}

export interface HookSystem {
  hookRegistry: { config: Config };
  fireBeforeAgentEvent(prompt: string): Promise<HookOutput | undefined>;
  fireAfterAgentEvent(...args: unknown[]): Promise<HookOutput | undefined>;
}

export interface HookOutput {
  isBlockingDecision(): boolean;
  shouldStopExecution(): boolean;
  getAdditionalContext(): string | undefined;
}

export interface ToolRegistry {
  config: Config;
  getTool(name: string): Tool | undefined;
}

export interface Tool {
  name: string;
  /** Set for an MCP tool. */
  serverName?: string;
  isReadOnly?: boolean;
  build(params: unknown): Invocation;
}

export interface Invocation {
  params: object;
  toolLocations(): { path: string }[];
  shouldConfirmExecute(signal: AbortSignal, ...rest: unknown[]): Promise<{ type: string } | false>;
  execute(options: { abortSignal: AbortSignal }, ...rest: unknown[]): Promise<object>;
}

/** Replaces a method by `wrapper`, which is given the original, bound, and its object. Throws if there is none. */
export function around<Target extends Record<Name, (...args: never[]) => unknown>, Name extends keyof Target>(
  target: Target,
  name: Name,
  wrapper: (
    original: Target[Name],
    self: Target,
    ...args: Parameters<Target[Name]>
  ) => ReturnType<Target[Name]>,
): void {
  const original = target[name];
  if (typeof original !== "function") throw new Error(`it has no ${String(name)}`);
  target[name] = function (this: Target, ...args: Parameters<Target[Name]>) {
    return wrapper(original.bind(this) as Target[Name], this, ...args);
  } as unknown as Target[Name];
}

/** The fields that say whose event it is. */
export function spokenIn({ config, promptId, parentSessionId: parent }: LoopContext): {
  speaker: string;
  parent: string | undefined;
  cwd: string;
} {
  return { speaker: (parent && promptId) || config.getSessionId(), parent, cwd: config.getTargetDir() };
}
