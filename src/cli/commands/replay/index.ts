import type { Command } from "commander";
import { addJsonCommand, collect } from "../../declarations.ts";
import type { ReplayOptions } from "./run.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "replay <work>",
    "run a goal again from the same files, and compare the two",
    "replay login --model ollama/qwen3.5:9b",
  )
    .option("--model <model>", "the model to try (default: the original's)")
    .option(
      "--verify <command>",
      "a gate of the original's that held a secret, given again; repeatable",
      collect,
    )
    .action(async (name: string, options: ReplayOptions) => (await import("./run.ts")).run(name, options));
}
