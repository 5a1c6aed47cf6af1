import type { Command } from "commander";
import { addJsonCommand } from "../declarations.ts";
import { overrideAction } from "../override.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "allow <id>",
    "let a held intent continue despite the collision",
    "allow 1a2b",
  ).action(overrideAction("allow", "may continue"));
}
