import { parse } from "unbash";
import { isReadOnlyProgram } from "./programs.ts";
import { matchesSafeCommand } from "./safe-commands.ts";
import { isReadOnlyScript } from "./syntax.ts";

const MAX_SOURCE_BYTES = 64 * 1024;
const MAX_NESTED_TEXTS = 100;
// Shells and the parser disagree on control characters other than tab and newline.
const CONTROL_CHARACTER = /[^\P{Cc}\t\n]/u;

/**
 * Whether `source` provably changes no files, in bash or zsh. False means "not proven", not "writes".
 * `safeCommands` are further commands that the user vouches for. Never throws.
 */
export function isReadOnlyCommand(source: string, safeCommands: readonly string[] = []): boolean {
  if (isTooLong(source) || hasTooManyNestedTexts(source) || CONTROL_CHARACTER.test(source)) return false;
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

/** The parser rescans substitutions and heredocs, so thousands of them would take seconds. */
function hasTooManyNestedTexts(source: string): boolean {
  return (source.match(/[$<>]\(|<</g)?.length ?? 0) > MAX_NESTED_TEXTS;
}

function isTooLong(source: string): boolean {
  return source.length > MAX_SOURCE_BYTES || new TextEncoder().encode(source).length > MAX_SOURCE_BYTES;
}
