import { parse } from "unbash";
import { isTooBigToParse } from "./limits.ts";
import { isReadOnlyProgram } from "./programs.ts";
import { matchesSafeCommand } from "./safe-commands.ts";
import { isReadOnlyScript } from "./syntax.ts";

// Shells and the parser disagree on control characters other than tab and newline.
const CONTROL_CHARACTER = /[^\P{Cc}\t\n]/u;

/**
 * Whether `source` provably changes no files, in bash or zsh. False means "not proven", not "writes".
 * `safeCommands` are further commands that the user vouches for. Never throws.
 */
export function isReadOnlyCommand(source: string, safeCommands: readonly string[] = []): boolean {
  if (isTooBigToParse(source) || CONTROL_CHARACTER.test(source)) return false;
  try {
    const script = parse(source);
    if (script.errors?.length) return false;
    if (safeCommands.some((entry) => entry.trim() === source.trim())) return true;
    return isReadOnlyScript(
      script,
      source,
      (words) => isReadOnlyProgram(words) || safeCommands.some((entry) => matchesSafeCommand(entry, words)),
    );
  } catch {
    // The parser can exhaust the stack, and a command it cannot read is not proven.
    return false;
  }
}
