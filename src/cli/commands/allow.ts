import type { Command } from "commander";
import { addJsonCommand } from "../declarations.ts";
import { overrideAction } from "../override.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "allow [work]",
    "let a held agent continue despite the collision",
    "allow login",
  ).action(overrideAction("allow"));
}
