import type { Command } from "commander";
import { addJsonCommand } from "../declarations.ts";
import { overrideAction } from "../override.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "release <id>",
    "drop an intent's claims or unmerged work, or cancel its wait",
    "release 1a2b",
  ).action(overrideAction("release", "has no claims now"));
}
