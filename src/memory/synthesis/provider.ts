// Whatever answers synthesis: an agent on the user's sign-in, or a model's API.
import { TetherError } from "../../core/errors.ts";
import type { Answer } from "../../model/agents/agent.ts";
import { type AgentName, askAgent } from "../../model/agents/ask-agent.ts";
import { ModelError } from "../../model/model.ts";
import { openModel } from "../../model/open-model.ts";
import { findExecutable } from "../../system/executable.ts";
import type { UserSettings } from "../../system/settings/settings.ts";
import { misconfigured, PermanentFailure } from "./errors.ts";

const MOST_DATA_TOKENS = 12_000;
/** The data's share of a model's context. The rest is for the instructions and the answer. */
const DATA_SHARE = 0.4;
const AGENT_TIMEOUT_MS = 5 * 60_000;
/** The time limit of an API call, which is long because a model on a CPU is slow. */
const API_TIMEOUT_MS = 15 * 60_000;

export interface Provider {
  name: string;
  /** How much one request may hold. */
  dataTokens: number;
  ask(system: string, prompt: string): Promise<Answer>;
}

/** Sets up the provider without calling it. Rejects with a `TetherError` if it cannot work as it is configured. */
export async function openProvider(
  mode: "api" | AgentName,
  settings: UserSettings,
  signal: AbortSignal,
): Promise<Provider> {
  const provider = mode === "api" ? apiProvider(settings, signal) : agentProvider(mode, settings, signal);
  return { ...provider, ask: (system, prompt) => provider.ask(system, prompt).catch(explain) };
}

function agentProvider(
  name: AgentName,
  { synthesis: { model } }: UserSettings,
  signal: AbortSignal,
): Provider {
  findExecutable(name);
  return {
    name: model ? `${name} (${model})` : name,
    dataTokens: MOST_DATA_TOKENS,
    ask: (system, prompt) => askAgent(name, { system, prompt, model, timeoutMs: AGENT_TIMEOUT_MS, signal }),
  };
}

function apiProvider({ synthesis, model: usual, endpoints }: UserSettings, signal: AbortSignal): Provider {
  const name = synthesis.model ?? usual;
  if (!name) throw new TetherError("synthesis has no model. Set synthesis_model in your config.yaml.");
  const model = openModel(name, { endpoints, env: process.env });
  // The job is retried instead, so that the daily cap counts each attempt.
  const onRetry = (why: string): never => {
    throw new ModelError(`${name} failed: ${why}.`);
  };
  return {
    name,
    dataTokens: Math.min(MOST_DATA_TOKENS, Math.floor(model.contextTokens * DATA_SHARE)),
    async ask(system, text) {
      const limit = AbortSignal.timeout(API_TIMEOUT_MS);
      try {
        const options = { signal: AbortSignal.any([signal, limit]), onRetry };
        return await model.complete({ system, messages: [{ role: "user", text }], tools: [] }, options);
      } catch (error) {
        throw limit.aborted ? new ModelError(`${name} gave no answer in ${API_TIMEOUT_MS / 1000} s.`) : error;
      }
    },
  };
}

function explain(error: unknown): never {
  if (!(error instanceof ModelError)) throw error;
  const message = error.message.replaceAll("--model", "synthesis_model");
  if (error.isLasting) throw misconfigured(message);
  throw error.isOverflow ? new PermanentFailure(message) : new Error(message);
}
