// One question to a coding agent, on the user's own sign-in.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { oneShotVariables } from "../../system/nesting.ts";
import { runScript } from "../../system/sandbox/script.ts";
import { createScratchFolder, removeScratchFolder } from "../../system/scratch-folder.ts";
import { asClause } from "../advice.ts";
import { parseJson } from "../json.ts";
import { ModelError } from "../model.ts";
import type { AgentInvocation, Answer } from "./agent.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { opencode } from "./opencode.ts";

const AGENTS = { claude, codex, opencode };
const SIGNED_OUT = /\b401\b|not logged in|\/login\b|unauthori[sz]ed|ProviderAuthError|invalid api key/i;

export type AgentName = keyof typeof AGENTS;

export interface OneShotQuestion {
  system: string;
  prompt: string;
  model?: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

/**
 * Asks the question. Rejects with a `ModelError`, or the signal's reason. Nothing that it starts outlives it,
 * or this process.
 */
export async function askAgent(name: AgentName, question: OneShotQuestion): Promise<Answer> {
  const { system, model } = question;
  const agent = AGENTS[name];
  const folder = createScratchFolder();
  try {
    const systemFile = join(folder, "system.md");
    writeFileSync(systemFile, system);
    const query = async (invocation: AgentInvocation): Promise<string> => {
      const { stdout, trouble } = await runAgent(name, invocation, folder, { ...question, prompt: "" });
      if (trouble) throw failureOf(name, trouble);
      return stdout;
    };
    const { args, env } = await agent.invocation({ system, systemFile, query });
    const invocation = { args: model ? [...args, `--model=${model}`] : args, env };
    const { stdout, trouble } = await runAgent(name, invocation, folder, question);
    const lines = stdout.split("\n").map(parseJson);
    const clearingUp = agent.clearUp?.(lines);
    // The answer has been paid for, so it is kept even if that fails.
    if (clearingUp) await query(clearingUp).catch(() => {});
    const { failure, ...answer } = agent.read(lines);
    const cause = failure || trouble;
    if (cause) throw failureOf(name, cause);
    return answer;
  } finally {
    removeScratchFolder(folder);
  }
}

async function runAgent(
  name: AgentName,
  { args, env }: AgentInvocation,
  folder: string,
  { prompt, timeoutMs, signal }: OneShotQuestion,
): Promise<{ stdout: string; trouble?: string }> {
  // The folder is empty, so that no project's instructions or settings load.
  const cwd = join(folder, "empty");
  mkdirSync(cwd, { recursive: true });
  const stderr = join(folder, "stderr");
  const { ending, exitCode, output } = await runScript(
    `${[name, ...args].map(shellQuote).join(" ")} 2>${shellQuote(stderr)}`,
    { cwd, env: { ...process.env, ...env, ...oneShotVariables() }, prefix: [] },
    { stdin: prompt, timeoutMs, signal },
  );
  signal?.throwIfAborted();
  if (exitCode === 0) return { stdout: output };
  if (ending === "timed out") return { stdout: output, trouble: `no answer in ${timeoutMs / 1000} s` };
  const errorOutput = existsSync(stderr) ? readFileSync(stderr, "utf8") : "";
  const lastLines = (errorOutput || output)
    .trim()
    .split(/\r\n?|\n/)
    .slice(-3)
    .join(" ");
  return { stdout: output, trouble: lastLines || `it exited with status ${exitCode}` };
}

function failureOf(name: AgentName, cause: string): ModelError {
  const isLasting = SIGNED_OUT.test(cause);
  const advice = isLasting
    ? `Sign in with \`${AGENTS[name].signIn}\`.`
    : `Check that \`${name}\` works by itself.`;
  return new ModelError(`${name} failed: ${asClause(cause)}. ${advice}`, { isLasting });
}
