import type { Profile } from "../kit/profile.ts";
import { CodexArguments } from "./arguments.ts";

export const codex: Profile = {
  name: "codex",
  commands: ["codex"],
  packages: ["@openai/codex"],
  isHousekeeping: (args) => new CodexArguments(args).isHousekeeping,
  isHeadless: (args, hasTerminal) => !hasTerminal || !new CodexArguments(args).opensTui,
  installGuard: async (launch) => (await import("./guard.ts")).installGuard(launch),
  tryGuard: async (trial) => (await import("./guard.ts")).tryGuard(trial),
};
