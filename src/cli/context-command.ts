import type { Command } from "commander";
import { listing } from "./declarations.ts";

export function addContextCommand(program: Command): void {
  listing(
    program,
    "context [prompt...]",
    "show the notes that would go with a prompt, and why",
    "context fix the login redirect",
  )
    .option("--session <id>", "as that session's next prompt (default: a new session's first)")
    .action(async (words, options) => (await import("./commands/context.ts")).context(words, options));
}
