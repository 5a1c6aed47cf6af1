import * as z from "zod";
import { parseLenientJson } from "../../core/json.ts";
import { openCodeTokens } from "../../core/reported-numbers.ts";
import { names } from "../../core/text.ts";
import { ModelError } from "../model.ts";
import { matching, type OneShotAgent } from "./agent.ts";

const AGENT = "tether-one-shot";
const ISOLATED = {
  OPENCODE_DISABLE_PROJECT_CONFIG: "1",
  OPENCODE_DISABLE_CLAUDE_CODE: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
};

const configSchema = z.looseObject({ mcp: z.record(z.string(), z.looseObject({})).default({}) });
const sessionSchema = z.object({ sessionID: z.string().regex(/^\w+$/) });
const textSchema = z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) });
const stepSchema = z.object({
  type: z.literal("step_finish"),
  part: z.object({ tokens: openCodeTokens }),
});
const failureSchema = z.object({
  type: z.literal("error"),
  error: z.object({
    name: z.string(),
    data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).catch({}),
  }),
});

export const opencode: OneShotAgent = {
  signIn: "opencode auth login",

  async invocation({ system, query }) {
    const inline = readConfig(process.env.OPENCODE_CONFIG_CONTENT?.trim() || "{}");
    const { mcp } = readConfig(await query({ args: ["debug", "config", "--pure"], env: ISOLATED }));
    const config = {
      ...inline,
      share: "disabled",
      mcp: Object.fromEntries(
        Object.keys(mcp).map((name) => [name, { ...inline.mcp[name], enabled: false }]),
      ),
      agent: { [AGENT]: { mode: "primary", prompt: system, permission: { "*": "deny" } } },
    };
    return {
      args: names(`run --format json --pure --title ${AGENT} --agent ${AGENT}`),
      env: { ...ISOLATED, OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
    };
  },

  // OpenCode always saves its session. A throwaway database would do, but some sign-ins are kept in the user's.
  clearUp(lines) {
    const [session] = matching(lines, sessionSchema);
    return session && { args: ["session", "delete", session.sessionID, "--pure"], env: ISOLATED };
  },

  read(lines) {
    const steps = matching(lines, stepSchema).map(({ part }) => part.tokens);
    const error = matching(lines, failureSchema).at(-1)?.error;
    return {
      text: matching(lines, textSchema).at(-1)?.part.text ?? "",
      failure: error && [error.name, error.data.statusCode, error.data.message].filter(Boolean).join(": "),
      inputTokens: steps.reduce((sum, { inputTokens }) => sum + inputTokens, 0),
      outputTokens: steps.reduce((sum, { outputTokens }) => sum + outputTokens, 0),
    };
  },
};

function readConfig(text: string): z.infer<typeof configSchema> {
  const parsed = parseLenientJson(text);
  const config = "value" in parsed ? configSchema.safeParse(parsed.value).data : undefined;
  if (config) return config;
  throw new ModelError("opencode's config cannot be read. Check it with `opencode debug config`.", {
    isLasting: true,
  });
}
