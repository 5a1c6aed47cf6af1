// Coding agents that tether knows by name and has no profile for. Whoever wraps one expects a guard.
import { names } from "../core/text.ts";

export interface KnownAgent {
  /** Command names and packages that are this agent. The first command is its name in messages. */
  commands: string[];
  packages: string[];
}

const PACKAGES: Record<string, string> = {
  aider: "aider-chat",
  amp: "@sourcegraph/amp @ampcode/cli",
  auggie: "@augmentcode/auggie",
  cline: "cline",
  cn: "@continuedev/cli",
  codebuff: "codebuff",
  copilot: "@github/copilot",
  crush: "@charmland/crush",
  gemini: "@google/gemini-cli",
  "kilo kilocode": "@kilocode/cli",
  kimi: "kimi-cli",
  pi: "@mariozechner/pi-coding-agent @earendil-works/pi-coding-agent",
  qwen: "@qwen-code/qwen-code",
  vibe: "mistral-vibe",
};
const WITHOUT_PACKAGE = "cursor-agent droid goose gptme junie kiro-cli openhands plandex";

export const UNGUARDED_AGENTS: readonly KnownAgent[] = [
  ...Object.entries(PACKAGES).map(([commands, packages]) => ({
    commands: names(commands),
    packages: names(packages),
  })),
  ...names(WITHOUT_PACKAGE).map((command) => ({ commands: [command], packages: [] })),
];

export function describeMissingGuard(agent: string, hasPlan: boolean): string {
  return hasPlan
    ? `${agent} is not guarded: it waits its turn on your plan, but its edits are not checked before they are written. \`--profile generic\` hides this line.`
    : `${agent} is not guarded, so nothing keeps it out of other agents' work. To have it take its turn, say what it will change: tether wrap --plan "…" ${agent}`;
}
