import { TetherError } from "../core/errors.ts";
import { unique } from "../core/text.ts";

/** The gates, each once. A blank one throws: it would pass any work, and is most likely an unset variable. */
export function requireGateCommands(commands: readonly string[]): string[] {
  const trimmed = commands.map((command) => command.trim());
  if (trimmed.includes("")) {
    throw new TetherError(
      'a gate is blank, so it would check nothing. Give a command, such as --verify "npm test"; if it came from a variable, set that.',
    );
  }
  return unique(trimmed);
}
