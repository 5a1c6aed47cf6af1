// A scripted provider for synthesis. It answers both stages, through any of the modes.
import { onTestFinished, vi } from "vitest";
import { configureCodex } from "./drivers/codex.ts";
import { configure, OFFLINE } from "./drivers/opencode.ts";
import { say } from "./scripted-model.mjs";

/** The data of a request: `{goal, traces}` at the first stage, `{observations, memories}` at the second. */
export function dataOf({ news }) {
  return JSON.parse(/\{"(?:goal|observations)":\S.*\}/.exec(news)[0]);
}

/** One observation, in the words of the first prompt among the traces. */
export function observePrompt({ traces }) {
  const { text } = traces.find(({ type }) => type === "prompt") ?? traces[0];
  return [{ kind: "fact", title: text.slice(0, 40), text, files: [], traces: traces.map(({ id }) => id) }];
}

/** One new memory for each observation. */
export function rememberEach({ observations }) {
  return observations.map(({ id, ...finding }) => ({ ...finding, revises: null, observations: [id] }));
}

/**
 * `observe` and `consolidate` get a request's data, and give the list to answer with. They may be async.
 * `before(data)` runs first: it may wait, and blocks that it returns, such as `httpError(500)`, are the answer.
 * `env` turns on API mode. A session is read only if it planned, changed or failed something, or said 12 words.
 */
export async function startProvider(
  sandbox,
  { observe = observePrompt, consolidate = rememberEach, before = (_) => undefined } = {},
) {
  async function reply(request) {
    const data = dataOf(request);
    const blocks = await before(data);
    if (blocks) return blocks;
    const answer = data.traces
      ? { observations: await observe(data) }
      : { memories: await consolidate(data) };
    return [say(JSON.stringify(answer))];
  }
  const model = await sandbox.model(Array(1000).fill(reply), [], { scriptsChores: true });
  return {
    ...model,
    asked: () => model.requests.map(dataOf),
    env: { TETHER_SYNTHESIS: "api", TETHER_MODEL: "openai/scripted", OPENAI_BASE_URL: `${model.url}/v1` },
    /** The same for the user's config.yaml, which leaves the variables to a session's own model. */
    config: `synthesis: api\nsynthesis_model: provider/scripted\nendpoints:\n  provider:\n    base_url: ${model.url}/v1\n`,
  };
}

/** Signs an agent in to the scripted model. `config` is added to the user's own, for Codex and OpenCode. */
export function signIn(name, sandbox, model, config = undefined) {
  if (name === "claude") sandbox.env.ANTHROPIC_BASE_URL = model.url;
  if (name === "codex") configureCodex(sandbox, model, { config });
  if (name === "opencode") configure(sandbox, model, config);
  Object.assign(sandbox.env, OFFLINE);
}

/** For code that runs in the test's own process: `env` is all that it sees. */
export function liveIn(env) {
  for (const name of Object.keys({ ...process.env, ...env })) vi.stubEnv(name, env[name]);
  onTestFinished(() => void vi.unstubAllEnvs());
}
