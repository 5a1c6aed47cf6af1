// Turns a failure into a message that says what to do about it.
import { PLACEHOLDER, redact } from "../core/redaction.ts";
import { printable, truncate } from "../core/text.ts";
import type { Failure, FailureKind } from "./failure.ts";
import { ModelError } from "./model.ts";
import { configKey, keySetting, type ModelTarget } from "./target.ts";

/**
 * The length of the shortest real key. Anything shorter is a placeholder such as `ollama` or `none`, and may
 * be a word of the message.
 */
const SHORTEST_KEY = 8;
const LASTING: FailureKind[] = ["auth", "quota", "missingModel", "wrongAddress", "certificate"];

export function explain(failure: Failure, target: ModelTarget, attempts: number): ModelError {
  const tries = attempts > 1 ? ` after ${attempts} attempts` : "";
  const wait = failure.retryAfterMs
    ? ` It asks for a wait of ${Math.ceil(failure.retryAfterMs / 1000)} s.`
    : "";
  return new ModelError(
    `${target.name} failed${tries}: ${describe(failure, target)}.${wait} ${adviceFor(failure.kind, target)}`,
    { isOverflow: failure.kind === "overflow", isLasting: LASTING.includes(failure.kind) },
  );
}

/** A failure in one short line, without the key: servers repeat the one that they were sent. */
export function describe({ message }: Failure, { key = "" }: ModelTarget): string {
  const safe = key.length < SHORTEST_KEY ? message : message.replaceAll(key, PLACEHOLDER);
  return asClause(safe);
}

/** What a server or an agent said, fit to stand inside a sentence of ours. */
export function asClause(words: string): string {
  return truncate(printable(redact(words)), 400).replace(/[.\s]+$/, "");
}

function adviceFor(kind: FailureKind, target: ModelTarget): string {
  const { api, baseUrl, endpoint, model, proxy, urlSetting } = target;
  const address = `${baseUrl.origin}${baseUrl.pathname.replace(/\/$/, "")}`;
  const contextSetting = configKey(endpoint, "context_tokens");
  switch (kind) {
    case "busy":
    case "dropped":
    case "silent":
      return `Try again later, or check the server at ${address}.`;
    case "unreachable":
      if (proxy) return `Check the proxy at ${proxy.host}, or add ${baseUrl.hostname} to NO_PROXY.`;
      if (target.isHosted) return `Check your connection to ${baseUrl.host}, or set HTTPS_PROXY.`;
      return `Start ${api === "ollama" ? "`ollama serve`" : "the server"} at ${address}, or set ${urlSetting}.`;
    case "certificate":
      return `If you trust ${baseUrl.host}, set NODE_EXTRA_CA_CERTS to the file of its authority's certificate.`;
    case "wrongAddress":
      return `Check the model's name, and ${urlSetting}: it is ${address}${api === "openai" ? ", and most end in /v1" : ""}.`;
    case "auth":
      return target.key
        ? `Set ${keySetting(target)} to a key that may use this model at ${address}.`
        : `No key was sent. Set ${keySetting(target)}.`;
    case "quota":
      return `Add credit to the account, or set ${keySetting(target)} to another's key.`;
    case "missingModel":
      return api === "ollama"
        ? `Run \`ollama pull ${model}\`, or choose another with --model.`
        : `Set --model to one that ${address} serves.`;
    case "noTools":
      return "Set --model to one that can call tools, or turn tool calls on in the server.";
    case "memory":
      return `Set --model to a smaller one, or lower ${contextSetting}.`;
    case "overflow":
      return `Set ${contextSetting} to what the model can take; it is ${target.contextTokens}.`;
    case "declined":
      return "Reword the goal, or choose another model with --model.";
    default:
      return `Check --model, and that ${address} serves the ${api} API.`;
  }
}
