import { type Command, InvalidArgumentError, Option } from "commander";
import { collect, describe, listing, parseCount } from "./declarations.ts";

const HOUR_MS = 3_600_000;
const UNIT_MS: Record<string, number> = { h: HOUR_MS, d: 24 * HOUR_MS, w: 7 * 24 * HOUR_MS };

export function addMemCommands(program: Command): void {
  const mem = describe(
    program,
    "mem",
    "see, search, correct and delete what tether remembers",
    "mem search test command",
  );
  const load = (): Promise<typeof import("./commands/mem/index.ts")> => import("./commands/mem/index.ts");
  const subcommand = (usage: string, summary: string, example: string): Command =>
    listing(mem, usage, summary, `mem ${example}`).option("--project", "the whole project (always implied)");

  subcommand(
    "pin <key> <value...>",
    "keep a fact for every session; quote a value that has options in it",
    'pin test_cmd "npm test -- --run"',
  ).action(async (key, words, options) => (await load()).pin(key, words, options));
  subcommand(
    "search <words...>",
    "search memories, observations, pins, threads, and the results and outputs of sessions",
    "search test command",
  )
    .option("-n, --limit <count>", "show at most this many (default: 10)", parseCount)
    .action(async (words, options) => (await load()).search(words, options));
  subcommand("unpin <key>", "remove a project pin", "unpin test_cmd").action(async (key, options) =>
    (await load()).unpin(key, options),
  );
  addControlCommands(mem);
  addTransferCommands(mem);
}

function addControlCommands(mem: Command): void {
  const load = (): Promise<typeof import("./commands/mem/control.ts")> => import("./commands/mem/control.ts");
  const kinds = ["memory", "observation", "pin", "summary", "thread"];

  listing(mem, "list", "list what is remembered, newest first", "mem list --kind memory")
    .addOption(new Option("--kind <kind>", "only this kind").choices(kinds))
    .option("-n, --limit <count>", "show at most this many", parseCount, 50)
    .action(async (options) => (await load()).list(options));
  listing(
    mem,
    "show <id>",
    "show where something came from, and where it was shown",
    "mem show 3f2a9c1e",
  ).action(async (id, options) => (await load()).show(id, options));
  listing(
    mem,
    "edit <id> <text...>",
    "correct a memory, observation, pin or summary",
    'mem edit 3f2a9c1e "Tokens last an hour"',
  )
    .option("--title <title>", "a memory's or an observation's new title (default: the start of the text)")
    .action(async (id, words, options) => (await load()).edit(id, words, options));
  listing(
    mem,
    "forget [ids...]",
    "delete memories, observations, pins, summaries or threads for good",
    "mem forget 3f2a9c1e",
  )
    .option("--session <id>", "all that this finished session left (repeatable)", collect)
    .option("--erase", "with no id: only clear what was removed earlier out of the database's files")
    .action(async (ids, options) => (await load()).forget(ids, options));
  listing(
    mem,
    "prune",
    "remove old records, ended threads and memories of vanished files",
    "mem prune --older-than 30d --dry-run",
  )
    .addOption(
      new Option("--older-than <age>", "in hours, days or weeks: 12h, 30d, 8w")
        .argParser(parseAge)
        .default(parseAge("90d"), "90d"),
    )
    .option("--dry-run", "only say what would go")
    .action(async (options) => (await load()).prune(options));
}

function addTransferCommands(mem: Command): void {
  const load = (): Promise<typeof import("./commands/mem/transfer.ts")> =>
    import("./commands/mem/transfer.ts");

  listing(
    mem,
    "export [file]",
    "print what is remembered as JSON, or write it to a private file",
    "mem export memory.json",
  ).action(async (file, options) => (await load()).exportTo(file, options));
  listing(mem, "import <file>", "take in an export; - is standard input", "mem import memory.json")
    .option("--as-is", "for a backup of your own: keep threads active and their steps verified")
    .action(async (file, options) => (await load()).importFrom(file, options));
}

function parseAge(text: string): number {
  const [, count, unit = ""] = /^(\d{1,5})([hdw])$/.exec(text) ?? [];
  const milliseconds = UNIT_MS[unit];
  if (milliseconds) return Number(count) * milliseconds;
  throw new InvalidArgumentError("Expected a whole number and a unit, such as 12h, 30d or 8w.");
}
