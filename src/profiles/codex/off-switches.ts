// What would leave Codex without its guard, as far as that shows before it is asked.
import { homedir } from "node:os";
import { join } from "node:path";
import type { TetherError } from "../../core/errors.ts";
import { readTextFile } from "../../system/files.ts";
import { guardFailure, rejectArguments } from "../kit/launch-checks.ts";
import type { CodexArguments } from "./arguments.ts";

export const AGENT = "Codex";

const OFF_SWITCHES = {
  "--cloud --remote agents app app-server cloud debug exec-server mcp-server queue remote-control":
    "runs the agent where its hooks do not reach",
};
const HOOKS_FEATURE = /^(?:codex_)?hooks$/;
const HOOKS_OFF = /^[^#\n]*\b(?:codex_)?hooks["']?\s*=\s*false\b/m;

export function cannotGuard(why: string): TetherError {
  return guardFailure(AGENT, why);
}

export function rejectOffSwitches(args: CodexArguments): void {
  rejectArguments(AGENT, args, OFF_SWITCHES);
  const server = process.env.CODEX_EXEC_SERVER_URL;
  if (server && server !== "none")
    throw cannotGuard("CODEX_EXEC_SERVER_URL runs its tools on a server that tether cannot see. Unset it.");

  const [hooksOff] = [
    ...args
      .values("--disable")
      .filter((feature) => HOOKS_FEATURE.test(feature))
      .map((feature) => `\`--disable ${feature}\``),
    ...args.overrides
      .filter((override) => /^\s*features\b/.test(override) && HOOKS_OFF.test(override))
      .map((override) => `\`-c ${override}\``),
    // The trial cannot be given a profile.
    ...args
      .values("--profile")
      .map((name) => join(process.env.CODEX_HOME || join(homedir(), ".codex"), `${name}.config.toml`))
      .filter((file) => HOOKS_OFF.test(readTextFile(file) ?? ""))
      .map((file) => `\`features.hooks = false\` in ${file}`),
  ];
  if (hooksOff) throw cannotGuard(`${hooksOff} switches its hooks off. Leave it out.`);
}
