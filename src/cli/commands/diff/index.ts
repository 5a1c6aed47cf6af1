import type { Command } from "commander";
import { addJsonCommand } from "../../declarations.ts";
import type { DiffOptions } from "./run.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "diff [work]",
    "show a piece of work's own changes, committed or not",
    "diff --stat",
  )
    .option("--stat", "show only how much each file has changed")
    .action(async (name: string | undefined, options: DiffOptions) =>
      (await import("./run.ts")).run(name, options),
    );
}
