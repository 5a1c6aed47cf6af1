// What the declarations of all commands have in common.
import { type Command, type CommandOptions, InvalidArgumentError } from "commander";
import { tellUser } from "../system/stdio.ts";

/** commander's error for an unknown option, with no "Did you mean" after it. */
const UNKNOWN_OPTION = /^error: unknown option '.*'\s*$/s;

/** Adds a command to `parent`. The example is what follows `tether`. */
export function addCommand(
  parent: Command,
  usage: string,
  summary: string,
  example: string,
  options?: CommandOptions,
): Command {
  const command = parent.command(usage, options).description(summary);
  if (command.registeredArguments.at(-1)?.variadic)
    command.configureOutput({ outputError: tellUsageErrorInFreeText });
  return withExample(command, example);
}

/** Adds a command that takes `--json`. */
export function addJsonCommand(...declaration: Parameters<typeof addCommand>): Command {
  return addCommand(...declaration).option("--json", "print one JSON value");
}

export function withExample(command: Command, example: string): Command {
  return command.addHelpText("after", `\nExample:\n  tether ${example}`);
}

export function tellUsageError(text: string): void {
  tellUser(text.replace(/^error: /, "").trimEnd());
}

/** For a command that ends in free text, where a word may only look like an option. */
function tellUsageErrorInFreeText(text: string): void {
  tellUsageError(
    UNKNOWN_OPTION.test(text) ? `${text}If it is not meant as an option, put -- before it.` : text,
  );
}

export function parseCount(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number above 0.");
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected a whole number up to 65535.");
}

/** The parser of an option that takes a list, and may be given several times. */
export function collectWords(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

/** The parser of an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
