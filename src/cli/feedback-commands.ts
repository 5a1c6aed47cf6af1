import { Argument, type Command } from "commander";
import { listing, parseCount } from "./declarations.ts";

export function addFeedbackCommand(program: Command): void {
  listing(
    program,
    "feedback",
    "see the notes that agents were shown, or say whether they helped",
    "feedback 3fa85f64 hurt",
  )
    .argument("[id]", "an episode, a session, a memory's id or a pin's key")
    .addArgument(new Argument("[effect]", "what came of showing it").choices(["helped", "hurt", "unknown"]))
    .option("-n, --limit <count>", "list at most this many episodes (default: 10)", parseCount)
    .action(async (id, effect, options) =>
      (await import("./commands/feedback.ts")).feedback(id, effect, options),
    );
}
