import type { Command } from "commander";
import { addJsonCommand, collect } from "../../declarations.ts";
import type { LandOptions } from "./run.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "land [work...]",
    "test finished work together, and put it on the base branch",
    "land --all",
  )
    .option("--all", "land all finished work (default: this worktree's)")
    .option("--verify <command>", "a gate, which must exit 0 on the combined result; repeatable", collect)
    .option("--squash", "make one commit of each branch")
    .option("--push", "land on top of the remote's base branch, and push the result")
    .option("--keep", "keep the worktrees and branches that tether made")
    .option("--dry-run", "say what would happen, and change nothing")
    .option("-y, --yes", "do not ask first")
    .action(async (names: string[], options: LandOptions) => (await import("./run.ts")).run(names, options));
}
