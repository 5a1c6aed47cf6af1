// What it takes to ask a coding agent one question, as if it were only a model.
import type * as z from "zod";

export interface Answer {
  text: string;
  inputTokens: number;
  outputTokens: number;
}

export interface AgentInvocation {
  args: string[];
  env?: Record<string, string>;
}

export interface OneShotContext {
  system: string;
  /** A file that holds `system`. */
  systemFile: string;
  /** Runs the agent for something that calls no model, and gives what it prints. */
  query(invocation: AgentInvocation): Promise<string>;
}

export interface OneShotAgent {
  /** How to start the agent with no tools, hooks or plugins. The prompt comes on stdin. */
  invocation(setting: OneShotContext): Promise<AgentInvocation>;
  /** The answer in the JSON lines that the agent printed. `failure` is in its own words. */
  read(lines: unknown[]): Answer & { failure?: string };
  /** The invocation that deletes what the agent saved of the run that printed these lines. */
  clearUp?(lines: unknown[]): AgentInvocation | undefined;
  /** The command that signs the user in. */
  signIn: string;
}

/** The lines that have this shape. */
export function matching<T>(lines: unknown[], schema: z.ZodType<T>): T[] {
  return lines.flatMap((line) => schema.safeParse(line).data ?? []);
}
