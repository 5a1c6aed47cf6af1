import type { Profile } from "../kit/profile.ts";
import { ClaudeArguments } from "./arguments.ts";

export const claude: Profile = {
  name: "claude",
  commands: ["claude"],
  packages: ["@anthropic-ai/claude-code"],
  isHousekeeping: (args) => new ClaudeArguments(args).isHousekeeping,
  isHeadless(args, hasTerminal) {
    const given = new ClaudeArguments(args);
    return !given.hasEditor && (!hasTerminal || given.has("--print"));
  },
  editorProtocol: (args) => (new ClaudeArguments(args).isDriven ? "stream-json" : undefined),
  installGuard: async (launch) => (await import("./guard.ts")).installGuard(launch),
  tryGuard: async (trial) => (await import("./guard.ts")).tryGuard(trial),
};
