// What a tool is, and the kinds of argument that several take.
import * as z from "zod";
import type { Records } from "../harness/records.ts";
import type { SessionRecord } from "../store/record.ts";
import type { SandboxPolicy } from "../system/sandbox/policy.ts";

const MOST_RESULTS = 50;
const TEXT_LENGTH = 16_000;
const ID_LENGTH = 200;

export interface CallContext {
  /** Runs a command, and returns what it printed. It throws on any exit code but 0 and these `outcomes`. */
  tether(args: string[], outcomes?: number[]): Promise<string>;
  /** The widest sandbox that this caller may give a run. */
  widest: SandboxPolicy;
  model: string | undefined;
  /** The session that `tether send` would take this name for. */
  addresseeOf(records: Records, name: string): Promise<SessionRecord>;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  input: Input;
  /** A tool that only reads needs no plan from a wrapped agent. */
  isReadOnly: boolean;
  /** A caller's text goes after `--`, or after an option's `=`, so that it is never read as an option. */
  call(input: z.output<Input>, context: CallContext): Promise<string>;
}

/** Defines a tool. An argument that it does not have is an error, so that none is taken to have had an effect. */
export function tool<Shape extends z.ZodRawShape>(
  definition: Omit<Tool<z.ZodObject<Shape>>, "input"> & { input: Shape },
): Tool {
  return { ...definition, input: z.strictObject(definition.input) } as Tool;
}

export function text(description: string, length: number = TEXT_LENGTH): z.ZodString {
  return z
    .string()
    .trim()
    .min(1, "expected some text")
    .max(length)
    .refine((given) => !given.includes("\0"), "expected text with no NUL character")
    .describe(description);
}

export function id(description: string): z.ZodString {
  return text(description, ID_LENGTH);
}

export function limit(usual: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(MOST_RESULTS).default(usual).describe("The most results to give");
}
