// What the declarations of all commands have in common.
import { type Command, type CommandOptions, InvalidArgumentError } from "commander";
import { tellUser } from "../system/stdio.ts";

/** With no "Did you mean" after it. */
const STRAY_OPTION = /^error: unknown option '.*'\s*$/s;

export function describe(
  parent: Command,
  usage: string,
  summary: string,
  example: string,
  options?: CommandOptions,
): Command {
  const command = parent.command(usage, options).description(summary);
  if (command.registeredArguments.at(-1)?.variadic)
    command.configureOutput({ outputError: tellMistakeInWords });
  return withExample(command, example);
}

export function tellMistake(text: string): void {
  tellUser(text.replace(/^error: /, "").trimEnd());
}

function tellMistakeInWords(text: string): void {
  tellMistake(STRAY_OPTION.test(text) ? `${text}If it is not meant as an option, put -- before it.` : text);
}

export function listing(...declaration: Parameters<typeof describe>): Command {
  return describe(...declaration).option("--json", "print one JSON value");
}

export function withExample(command: Command, example: string): Command {
  return command.addHelpText("after", `\nExample:\n  tether ${example}`);
}

export function parseCount(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number above 0.");
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected a whole number up to 65535.");
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
