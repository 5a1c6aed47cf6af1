// Counts and times as an agent or a model's server reports them. The record takes only whole numbers.
import * as z from "zod";

/** The largest number that is kept, which leaves room for sums. */
const LARGEST = 2 ** 48;

export const reportedNumber = z
  .number()
  .transform((value) => Math.min(Math.max(0, Math.round(value)), LARGEST));

export const tokenCount = reportedNumber.catch(0);

/** OpenCode takes cached tokens out of the input, and reasoning out of the output. This puts them back. */
export const openCodeTokens = z
  .object({
    input: tokenCount,
    output: tokenCount,
    reasoning: tokenCount,
    cache: z.object({ read: tokenCount, write: tokenCount }),
  })
  .transform(({ input, output, reasoning, cache }) => ({
    inputTokens: input + cache.read + cache.write,
    outputTokens: output + reasoning,
  }));

/** A transcript line's time. One that cannot be read counts as just now. */
export function reportedTime(timestamp = ""): number {
  return Date.parse(timestamp) || Date.now();
}
