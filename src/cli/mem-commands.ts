import type { Command } from "commander";
import { describe, listing, parseCount } from "./declarations.ts";

export function addMemCommands(program: Command): void {
  const mem = describe(
    program,
    "mem",
    "pin facts for every session, and search what sessions found",
    "mem search test command",
  );
  const load = (): Promise<typeof import("./commands/mem.ts")> => import("./commands/mem.ts");
  const subcommand = (usage: string, summary: string, example: string): Command =>
    listing(mem, usage, summary, `mem ${example}`).option("--project", "the whole project (always implied)");

  subcommand(
    "pin <key> <value...>",
    "keep a fact for every session; quote a value that has options in it",
    'pin test_cmd "npm test -- --run"',
  ).action(async (key, words, options) => (await load()).pin(key, words, options));
  subcommand(
    "search <words...>",
    "search pins, and the results and outputs of sessions",
    "search test command",
  )
    .option("-n, --limit <count>", "show at most this many (default: 10)", parseCount)
    .action(async (words, options) => (await load()).search(words, options));
  subcommand("unpin <key>", "remove a project pin", "unpin test_cmd").action(async (key, options) =>
    (await load()).unpin(key, options),
  );
}
