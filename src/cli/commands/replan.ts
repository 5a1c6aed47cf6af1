import type { Command } from "commander";
import { addJsonCommand } from "../declarations.ts";
import { overrideAction } from "../override.ts";

export function declare(program: Command): void {
  addJsonCommand(program, "replan <id>", "have a held agent plan around the collision", "replan 1a2b").action(
    overrideAction("replan", "was asked for another plan"),
  );
}
