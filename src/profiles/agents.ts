// Every coding agent that tether knows. `wrap`, `check`, `doctor` and completion all take their lists from here.
import { names } from "../core/text.ts";
import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { copilot } from "./copilot/index.ts";
import { gemini } from "./gemini/index.ts";
import type { KnownAgent, Profile } from "./kit/profile.ts";
import { opencode } from "./opencode/index.ts";
import { pi } from "./pi/index.ts";
import { qwen } from "./qwen/index.ts";

const AGENTS: readonly (Profile | KnownAgent)[] = [
  claude,
  opencode,
  codex,
  pi,
  gemini,
  qwen,
  copilot,
  unguarded("aider", "aider-chat"),
  unguarded("amp", "@sourcegraph/amp @ampcode/cli"),
  unguarded("auggie", "@augmentcode/auggie"),
  unguarded("cline", "cline"),
  unguarded("cn", "@continuedev/cli"),
  unguarded("codebuff", "codebuff"),
  unguarded("crush", "@charmland/crush"),
  unguarded("cursor-agent"),
  unguarded("droid"),
  unguarded("goose"),
  unguarded("gptme"),
  unguarded("junie"),
  unguarded("kilo kilocode", "@kilocode/cli"),
  unguarded("kimi", "kimi-cli"),
  unguarded("kiro-cli"),
  unguarded("openhands"),
  unguarded("plandex"),
  unguarded("vibe", "mistral-vibe"),
];

export const PROFILES: readonly Profile[] = AGENTS.filter((agent) => "installGuard" in agent);

export const UNGUARDED: readonly KnownAgent[] = AGENTS.filter((agent) => !("installGuard" in agent));

/** An agent with no profile. Whoever wraps one expects a guard, and so is told that it has none. */
function unguarded(commands: string, packages?: string): KnownAgent {
  const [name = "", ...aliases] = names(commands);
  return { name, commands: [name, ...aliases], packages: packages ? names(packages) : [] };
}
