// What the declarations of all commands have in common.
import { type Command, InvalidArgumentError } from "commander";

export function describe(parent: Command, usage: string, summary: string, example: string): Command {
  return parent.command(usage).description(summary).addHelpText("after", `\nExample:\n  tether ${example}`);
}

export function listing(parent: Command, usage: string, summary: string, example: string): Command {
  return describe(parent, usage, summary, example).option("--json", "print one JSON value");
}

export function parseCount(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number above 0.");
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
