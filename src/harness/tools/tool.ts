// One command of the `act` tool.
import type { ToolEffect } from "../../session/checkpoints.ts";

export interface CommandInput {
  /** What follows the command's name, as it was written. */
  rest: string;
  /** The same, split as a shell would. Throws a `UsageError` at an unclosed quote. */
  words(): string[];
  /** The call's stdin, or undefined if the model gave none. */
  stdin: string | undefined;
}

export interface ToolResult {
  output: string;
  failed?: boolean;
  /** A command ran and exited with a failing status. */
  failedByExit?: boolean;
}

export interface PreparedCall {
  effect: ToolEffect;
  /** For memory: the script that it runs, or the file that it shows. */
  shell?: string;
  reads?: string;
  /** Called once the effect has been allowed, which may be much later. */
  run(signal: AbortSignal): Promise<ToolResult>;
}

export interface Tool {
  name: string;
  /** The tool's one line in the framing (the system prompt), which every request pays for. */
  usage: string;
  /** The longer usage, shown after a mistake. */
  help?: string;
  /** Whether the tool shows what is in memory already, so that its output is not stored again. */
  isRecall?: boolean;
  /** Waits, before `prepare`, for whatever the call's effect depends on. */
  awaitReady?(action: CommandInput, signal: AbortSignal): Promise<void>;
  /**
   * Works out the call's effect, and changes nothing. Any error but a `UsageError`, here or in `run`, is
   * shown to the model as the result.
   */
  prepare(action: CommandInput): PreparedCall;
}

/** The action cannot be understood. */
export class UsageError extends Error {}
