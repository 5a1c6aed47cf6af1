// What the harness asks of a model, whichever API serves it.

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: object;
}

export interface ModelToolCall {
  /** The call's id. One is made up for an API that gives none. */
  id: string;
  name: string;
  /** The arguments as the model wrote them, which need not be JSON. */
  arguments: string;
}

export interface AssistantContent {
  text: string;
  calls: ModelToolCall[];
  /** JSON that the API needs back with this reply, such as signed reasoning. A reply is valid without it. */
  echo?: unknown;
}

/** Several `user` messages may come in a row, and an `assistant` one may be empty. */
export type ChatMessage =
  | { role: "user"; text: string }
  | ({ role: "assistant" } & AssistantContent)
  | { role: "tool"; callId: string; text: string; isError: boolean };

export interface ModelRequest {
  system: string;
  messages: ChatMessage[];
  tools: ToolSpec[];
}

export interface ModelReply extends AssistantContent {
  thinking: string;
  /** The tokens of the whole prompt, cached or not. Zero if the API does not say. */
  inputTokens: number;
  outputTokens: number;
  /** Whether the reply ran into the limit on its length, so that its last call may be incomplete. */
  isCutOff: boolean;
  /** Why a call that the model wrote could not be read, if it is not among `calls`. */
  unreadableCall?: string;
}

export interface CallOptions {
  /** On abort, `complete` rejects with the signal's reason. */
  signal?: AbortSignal;
  onRetry?(why: string, delayMs: number): void;
}

export interface Model {
  /** The name as the user writes it: `ollama/qwen3.5:9b`. */
  name: string;
  contextTokens: number;
  /** Retries what may pass, and then rejects with a `ModelError`. A retry is sent as the same bytes. */
  complete(request: ModelRequest, options?: CallOptions): Promise<ModelReply>;
}

/** A model's failure. The message says what went wrong and what to set, and holds no key. */
export class ModelError extends Error {
  /** The prompt did not fit, so a shorter one may. */
  readonly isOverflow: boolean;
  /** Only the user can mend it, as with a key that is refused. */
  readonly isLasting: boolean;

  constructor(message: string, { isOverflow = false, isLasting = false } = {}) {
    super(message);
    this.isOverflow = isOverflow;
    this.isLasting = isLasting;
  }
}
