import { statSync } from "node:fs";
import { isatty } from "node:tty";
import { namesakeTest } from "../kit/namesakes.ts";
import type { Profile } from "../kit/profile.ts";
import { CopilotArguments } from "./arguments.ts";

/** Its standalone build holds all of Node and as much again. AWS Copilot, a Go program, is about a third of that. */
const SMALLEST_BINARY = 100_000_000;

export const copilot: Profile = {
  name: "copilot",
  commands: ["copilot"],
  packages: ["@github/copilot"],
  isNamesake: namesakeTest({
    command: "copilot",
    mark: /@github[/+]copilot|github[-.]copilot|COPILOT_HOME/,
    ownFolder: () => new CopilotArguments([]).homeIn(process.env),
    isOwnBinary: (path) => statSync(path).size >= SMALLEST_BINARY,
  }),
  isHousekeeping: (args) => new CopilotArguments(args).isHousekeeping,
  isHeadless: (args, hasTerminal) => !hasTerminal || !isatty(0) || !new CopilotArguments(args).opensTui,
  editorProtocol: (args) => (new CopilotArguments(args).has("--acp") ? "acp" : undefined),
  installGuard: async (launch) => (await import("./guard.ts")).installGuard(launch),
  tryGuard: async (trial) => (await import("./guard.ts")).tryGuard(trial),
};
