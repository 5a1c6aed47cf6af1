import { homedir } from "node:os";
import { join } from "node:path";
import { isatty } from "node:tty";
import { namesakeTest } from "../kit/namesakes.ts";
import type { Profile } from "../kit/profile.ts";
import { isHousekeeping, opensTui } from "./arguments.ts";

export const pi: Profile = {
  name: "pi",
  commands: ["pi"],
  packages: ["@earendil-works/pi-coding-agent", "@mariozechner/pi-coding-agent"],
  isNamesake: namesakeTest({
    command: "pi",
    mark: /pi-coding-agent|PI_CODING_AGENT|PI_MANAGED_INSTALL/,
    ownFolder: () => process.env.PI_CODING_AGENT_DIR ?? join(homedir(), ".pi/agent"),
  }),
  isHousekeeping,
  isHeadless: (args, hasTerminal) => !hasTerminal || !isatty(0) || !opensTui(args),
  installGuard: async (launch) => (await import("./guard.ts")).installGuard(launch),
  tryGuard: async (trial) => (await import("./guard.ts")).tryGuard(trial),
};
