import type { Profile } from "../kit/profile.ts";
import { QwenArguments } from "./arguments.ts";

export const qwen: Profile = {
  name: "qwen",
  commands: ["qwen"],
  packages: ["@qwen-code/qwen-code"],
  isHousekeeping: (args) => new QwenArguments(args).isHousekeeping,
  isHeadless: (args, hasTerminal) => !hasTerminal || !new QwenArguments(args).opensTui,
  installGuard: async (launch) => (await import("./guard.ts")).installGuard(launch),
  tryGuard: async (trial) => (await import("./guard.ts")).tryGuard(trial),
};
