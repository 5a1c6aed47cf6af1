// All that the model is given: one native tool, and the framing that lists its commands.
import * as z from "zod";
import { parseStrictJson } from "../../core/json.ts";
import type { ModelToolCall, ToolSpec } from "../../model/model.ts";
import { type CommandInput, type Tool, UsageError } from "../tools/tool.ts";
import { splitWords } from "./words.ts";

export const ACT: ToolSpec = {
  name: "act",
  description: "Run one command.",
  parameters: {
    type: "object",
    properties: { cmd: { type: "string" }, stdin: { type: "string" } },
    required: ["cmd"],
  },
};

export const DONE_USAGE = "done [TEXT] - finish, with your answer; done --ask QUESTION - ask the user";

const INTRODUCTION =
  "You work in the user's project folder. In every reply call act once, then read its result. " +
  "Put long text in stdin. cmd is one of:";

const SCHEMA_LEAD = "Give done your answer in stdin, as JSON alone that fits this schema:";

/** The system prompt. Nothing in it may vary from run to run, so that providers can cache it. */
export function framing(tools: readonly Tool[], skillInstructions = "", outputSchema?: string): string {
  const schema = outputSchema ? `\n${SCHEMA_LEAD} ${outputSchema}` : "";
  return `${INTRODUCTION}\n${usageOf(tools)}${schema}\n\n${skillInstructions}`.trimEnd();
}

export function usageOf(tools: readonly Tool[]): string {
  return [...tools.map(({ usage }) => usage), DONE_USAGE].join("\n");
}

const argumentsSchema = z.object({
  cmd: z.string().trim().min(1),
  // A model that writes a JSON file often forgets to make it a string.
  stdin: z
    .unknown()
    .transform((value) =>
      typeof value === "string" ? value : value == null ? undefined : JSON.stringify(value, null, 2),
    )
    .optional(),
});
export type ActArguments = z.infer<typeof argumentsSchema>;

/** A call's arguments, or undefined unless it is a well-formed call of `act`. */
export function readCall(call: ModelToolCall): ActArguments | undefined {
  try {
    return call.name === ACT.name ? argumentsSchema.parse(parseStrictJson(call.arguments)) : undefined;
  } catch {
    return undefined;
  }
}

export function explainBadCall(call: ModelToolCall, wasCutOff: boolean): UsageError {
  if (wasCutOff) return new UsageError("your reply was too long and was cut off. Write less at a time");
  const shape = '{"cmd": "...", "stdin": "..."}';
  return new UsageError(
    call.name === ACT.name
      ? `the arguments must be JSON like ${shape}`
      : `the only tool is act, with ${shape}`,
  );
}

export function readAction({ cmd, stdin }: ActArguments): { name: string; action: CommandInput } {
  const [name = ""] = cmd.split(/\s/, 1);
  const rest = cmd.slice(name.length).trim();
  return { name, action: { rest, stdin, words: () => splitWords(rest) } };
}
