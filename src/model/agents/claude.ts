import * as z from "zod";
import { tokenCount } from "../../core/reported-numbers.ts";
import { names } from "../../core/text.ts";
import { matching, type OneShotAgent } from "./agent.ts";

const resultSchema = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  result: z.string().catch(""),
  usage: z.object({
    input_tokens: tokenCount,
    cache_creation_input_tokens: tokenCount,
    cache_read_input_tokens: tokenCount,
    output_tokens: tokenCount,
  }),
});

export const claude: OneShotAgent = {
  signIn: "claude auth login",

  invocation: async ({ system }) => ({
    args: [
      ...names("-p --safe-mode --strict-mcp-config --no-session-persistence --output-format json"),
      ...["--tools", "", "--system-prompt", system],
    ],
    // An `@path` in a prompt would attach that file, unredacted.
    env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1", CLAUDE_CODE_MAX_RETRIES: "1" },
  }),

  read(lines) {
    // With the user's `verbose` setting, it prints one list of all its messages.
    const ending = matching(lines.flat(), resultSchema).at(-1);
    if (!ending) return { text: "", inputTokens: 0, outputTokens: 0 };
    const { result, usage } = ending;
    return {
      text: result,
      failure: ending.is_error ? result : undefined,
      inputTokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
      outputTokens: usage.output_tokens,
    };
  },
};
