// The `mem` family, with the subcommands that pin and search.
import type { Command } from "commander";
import { TetherError } from "../../../core/errors.ts";
import { listSome } from "../../../core/text.ts";
import { withRecords } from "../../../harness/records.ts";
import { searchAll } from "../../../memory/control/browse.ts";
import { PROJECT_SCOPE } from "../../../memory/sqlite/note-store.ts";
import { addCommand, addJsonCommand, parseCount } from "../../declarations.ts";
import { foundLine } from "../../views/mem-view.ts";
import { type OutputOptions, print } from "../../views/output.ts";
import { declareControlCommands } from "./control.ts";
import { declareTransferCommands } from "./transfer.ts";

export function declare(program: Command): void {
  const mem = addCommand(
    program,
    "mem",
    "see, search, correct and delete what tether remembers",
    "mem search test command",
  );
  const addProjectCommand = (usage: string, summary: string, example: string): Command =>
    addJsonCommand(mem, usage, summary, example).option("--project", "the whole project (always implied)");

  addProjectCommand(
    "pin <key> <value...>",
    "keep a fact for every session; quote a value that has options in it",
    'mem pin test_cmd "npm test -- --run"',
  ).action(pin);
  addProjectCommand(
    "search <words...>",
    "search memories, observations, pins, threads, and the results and outputs of sessions",
    "mem search test command",
  )
    .option("-n, --limit <count>", "show at most this many (default: 10)", parseCount)
    .action(search);
  addProjectCommand("unpin <key>", "remove a project pin", "mem unpin test_cmd").action(unpin);
  declareControlCommands(mem);
  declareTransferCommands(mem);
}

function pin(key: string, words: string[], options: OutputOptions): Promise<void> {
  return withRecords(process.cwd(), ({ notes }) => {
    const value = words.join(" ").trim();
    const stored = notes.pin(PROJECT_SCOPE, key, value);
    print(options, { scope: PROJECT_SCOPE, ...stored }, () => [
      `Pinned ${stored.key} = ${stored.value}`,
      ...(stored.value === value ? [] : ["What looked like a secret was not kept."]),
    ]);
  });
}

function search(words: string[], options: OutputOptions & { limit?: number }): Promise<void> {
  return withRecords(process.cwd(), ({ database }) => {
    const hits = searchAll(database, words.join(" "), options.limit);
    const views = hits.map(({ sessionId, ...hit }) => ({ ...hit, session: sessionId }));
    print(options, views, () => (hits.length > 0 ? hits.map(foundLine) : ["No matches."]));
  });
}

function unpin(key: string, options: OutputOptions): Promise<void> {
  return withRecords(process.cwd(), ({ notes }) => {
    if (!notes.unpin(PROJECT_SCOPE, key)) {
      const keys = notes.pins(PROJECT_SCOPE).map((each) => each.key);
      const others = keys.length > 0 ? `Give one of: ${listSome(keys, 20)}.` : "Nothing is pinned.";
      throw new TetherError(`there is no project pin "${key}". ${others}`);
    }
    print(options, { scope: PROJECT_SCOPE, key }, () => [`Unpinned ${key}`]);
  });
}
