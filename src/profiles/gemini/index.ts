import type { Profile } from "../kit/profile.ts";
import { GeminiArguments } from "./arguments.ts";

export const gemini: Profile = {
  name: "gemini",
  commands: ["gemini"],
  packages: ["@google/gemini-cli"],
  isHousekeeping: (args) => new GeminiArguments(args).isHousekeeping,
  isHeadless: (args, hasTerminal) => !hasTerminal || !new GeminiArguments(args).opensTui,
  editorProtocol: (args) => (new GeminiArguments(args).isAcp ? "acp" : undefined),
  installGuard: async (launch) => (await import("./guard.ts")).installGuard(launch),
  tryGuard: async (trial) => (await import("./guard.ts")).tryGuard(trial),
};
