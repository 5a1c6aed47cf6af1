import { parse } from "unbash";
import type { Argument } from "./argument.ts";
import { readWord } from "./words.ts";

/** Whether a simple command's `words` start with those of one entry in the user's list. */
export function matchesSafeCommand(entry: string, words: readonly Argument[]): boolean {
  const expected = readEntry(entry);
  return expected?.every((word, index) => word !== undefined && word === words[index]?.literal) ?? false;
}

/** An entry that is more than a list of words has none: it only matches a whole source. */
function readEntry(entry: string): (string | undefined)[] | undefined {
  const { commands, errors } = parse(entry);
  const [statement] = commands;
  if (errors?.length || !statement || commands.length > 1 || statement.background) return undefined;
  const { command } = statement;
  if (command.type !== "Command" || !command.name || command.prefix.length > 0) return undefined;
  return [command.name, ...command.suffix].map((word) =>
    word.type === "Word" ? readWord(word, () => false)?.literal : undefined,
  );
}
