import type { Command } from "commander";
import { addJsonCommand } from "../declarations.ts";
import { overrideAction } from "../override.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "release <work>",
    "drop an intent's claims or unmerged work, or cancel its wait",
    "release login",
  ).action(overrideAction("release"));
}
