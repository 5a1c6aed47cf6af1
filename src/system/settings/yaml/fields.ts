// The values that settings, skills and pipelines have in common.
import * as z from "zod";

const A_COMMAND = "expected a command or a list of commands; put one that holds `: ` or `{` in quotes";
const A_COUNT = "expected a whole number above 0";

export function textField(what: string): z.ZodString {
  return z.string(`expected ${what}`).trim().min(1, `expected ${what}`);
}

export const countField = z.preprocess(
  (written) => (typeof written === "string" && /^\d+$/.test(written) ? Number(written) : written),
  z.int(A_COUNT).min(1, A_COUNT),
);

export const modelField = textField("a model such as ollama/qwen3.5:9b");

export const gatesField = z.preprocess(
  (written) => (typeof written === "string" ? [written] : written),
  z.array(
    z
      .string(A_COMMAND)
      .trim()
      .min(1, "expected a command")
      .refine((command) => !command.startsWith("-"), "a command cannot start with -; put `[ … ]` in quotes"),
    A_COMMAND,
  ),
);

export const toolsField = listField("a tool's name", "tools, such as [bash, edit]");

/** A list of words, which may also be written as one text. */
export function listField(one: string, several: string): z.ZodType<string[]> {
  return z.preprocess(
    (written) => (typeof written === "string" ? written.split(/[\s,]+/).filter(Boolean) : written),
    z.array(textField(one), `expected a list of ${several}`),
  );
}
