import { type Command, Option } from "commander";
import { addJsonCommand, collect } from "../../declarations.ts";
import type { SyncOptions } from "./run.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "sync [work...]",
    "bring the base branch and newer parents into a worktree",
    "sync --all",
  )
    .option("--all", "sync every worktree that has unlanded work, parents first")
    .addOption(
      new Option("--with <work>", "also stack on this intent's work or branch; may be repeated")
        .argParser(collect)
        .conflicts("all"),
    )
    .option("--dry-run", "say what would happen, and change nothing")
    .action(async (names: string[], options: SyncOptions) => (await import("./run.ts")).run(names, options));
}
