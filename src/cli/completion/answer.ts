// What may come next on a command line, read off the declarations.
import type { Argument, Command, Option } from "commander";

/** The placeholders in a usage that stand for paths. */
const PATHS = ["file", "targets"];

/** The names that only the clone knows. */
export interface Names {
  /** The worktrees that `-w` has made. */
  worktrees(): Promise<string[]>;
  /** The branches and ids that start with the word under the cursor. */
  work(): Promise<string[]>;
}

/**
 * The lines that answer a completion script. `words` follow `tether`, and the last is under the cursor.
 * The first line is `files`; `command N`, where the Nth word begins a wrapped command; or `words`, and then each
 * further line has a word, a tab and its meaning. `names` is asked only if the line needs them.
 */
export async function answerFor(program: Command, words: string[], names: Names): Promise<string[]> {
  const current = words.at(-1) ?? "";
  let command = program;
  let operands = 0;
  let awaited: Option | undefined;
  let takesOptions = true;

  for (const [index, word] of words.slice(0, -1).entries()) {
    const subcommand = operands === 0 && command.commands.find((each) => each.name() === word);
    if (awaited) awaited = undefined;
    else if (takesOptions && word === "--") takesOptions = false;
    else if (takesOptions && word.startsWith("-") && word !== "-") awaited = optionWithValue(command, word);
    else if (subcommand) command = subcommand;
    else if (wraps(command)) return [`command ${index + 1}`];
    // `help` is followed by what could have stood in its place.
    else if (word !== "help" || command.commands.length === 0) operands++;
  }

  if (awaited) return valuesOf(awaited, names);
  if (takesOptions && current.startsWith("-")) {
    const [, flag] = /^(--[^=]+)=/.exec(current) ?? [];
    return flag ? valuesOf(optionWithValue(command, flag), names) : ["words", ...flagsOf(command)];
  }
  if (wraps(command)) return [`command ${words.length}`];
  if (command.commands.length > 0 && operands === 0) return ["words", ...subcommandsOf(command)];
  const last = command.registeredArguments.at(-1);
  return valuesOf(command.registeredArguments[operands] ?? (last?.variadic ? last : undefined), names);
}

function wraps(command: Command): boolean {
  return command.registeredArguments[0]?.name() === "command";
}

async function valuesOf(slot: Option | Argument | undefined, names: Names): Promise<string[]> {
  if (slot?.name() === "worktree") return ["words", ...(await names.worktrees())];
  const placeholder = slot && "flags" in slot ? /<(.*)>/.exec(slot.flags)?.[1] : slot?.name();
  if (placeholder?.startsWith("work")) {
    const work = await names.work();
    return work.length === 0 && placeholder === "work|path" ? ["files"] : ["words", ...work];
  }
  return PATHS.includes(placeholder ?? "") ? ["files"] : ["words", ...(slot?.argChoices ?? [])];
}

function optionWithValue(command: Command, flag: string): Option | undefined {
  return optionsOf(command).find(({ long, short, required }) => required && [long, short].includes(flag));
}

function flagsOf(command: Command): string[] {
  return optionsOf(command).map(({ long, description }) => `${long}\t${description}`);
}

/** A command's options, or those of its default subcommand: `tether jobs --all` is `tether jobs list --all`. */
function optionsOf(command: Command): Option[] {
  // commander has no public way to ask for the default subcommand.
  const { _defaultCommandName } = command as Command & { _defaultCommandName?: string };
  const owner = command.commands.find((each) => each.name() === _defaultCommandName) ?? command;
  return owner.createHelp().visibleOptions(owner);
}

function subcommandsOf(command: Command): string[] {
  return command
    .createHelp()
    .visibleCommands(command)
    .map((each) => `${each.name()}\t${each.description()}`);
}
