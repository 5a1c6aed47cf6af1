import { isatty } from "node:tty";
import type { Profile } from "../kit/profile.ts";
import { isHousekeeping, opensTui } from "./arguments.ts";
import { isNamesake } from "./namesakes.ts";

export const pi: Profile = {
  name: "pi",
  commands: ["pi"],
  packages: ["@earendil-works/pi-coding-agent", "@mariozechner/pi-coding-agent"],
  isNamesake,
  isHousekeeping,
  isHeadless: (args, hasTerminal) => !hasTerminal || !isatty(0) || !opensTui(args),
  installGuard: async (launch) => (await import("./guard.ts")).installGuard(launch),
  tryGuard: async (trial) => (await import("./guard.ts")).tryGuard(trial),
};
