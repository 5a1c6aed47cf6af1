import type { Profile } from "../kit/profile.ts";
import { OpenCodeArguments } from "./arguments.ts";

export const opencode: Profile = {
  name: "opencode",
  commands: ["opencode"],
  packages: ["opencode-ai"],
  isHousekeeping: (args) => new OpenCodeArguments(args).isHousekeeping,
  isHeadless: (args, hasTerminal) => !hasTerminal || new OpenCodeArguments(args).isRun,
  editorProtocol: (args) => (new OpenCodeArguments(args).isAcp ? "acp" : undefined),
  installGuard: async (launch) => (await import("./guard.ts")).installGuard(launch),
  tryGuard: async (trial) => (await import("./probe.ts")).tryGuard(trial),
};
