import type { Command } from "commander";
import { addJsonCommand } from "../declarations.ts";
import { overrideAction } from "../override.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "replan [work]",
    "have a held agent plan around the collision",
    "replan login",
  ).action(overrideAction("replan"));
}
