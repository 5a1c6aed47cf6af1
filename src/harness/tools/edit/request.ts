// What an `edit` action asks for.
import { type CommandInput, UsageError } from "../tool.ts";
import { parseReplacements, type TextReplacement } from "./replacements.ts";

export interface ViewRequest {
  verb: "view";
  path: string;
  from: number;
  to: number;
}

export type WriteRequest = { path: string } & (
  | { verb: "write" | "append"; text: string }
  | { verb: "insert"; text: string; line: number }
  | { verb: "replace"; replacements: TextReplacement[] }
);

const VERBS = ["view", "write", "append", "insert", "replace"] as const;
const QUOTED_LAST_WORD = /\s(?:"(?:[^"\\]|\\.)*"|'[^']*'(?:(?:\\'|"'")'[^']*')*)\s*$/s;
/** Words that, unquoted, are a redirect, an option or the usage's own, and not what the file should hold. */
const NO_CONTENT =
  /^(?:<<|< |-$|--?[a-z]|\W*(?:\w+ )?(?:on |from |via |dev\/)?stdin\b|\W*(?:text|content)\W*$)/i;

export function parseRequest(action: CommandInput): ViewRequest | WriteRequest {
  const [written, path, ...words] = action.words();
  const verb = VERBS.find((each) => each === written);
  if (!verb) throw new UsageError(`edit needs one of ${VERBS.join(", ")} first.`);
  if (!path) throw new UsageError(`edit ${verb} needs a PATH.`);
  if (verb === "view") return { verb, path, ...parseRange(words) };
  if (path.endsWith("/")) throw new UsageError(`edit ${verb} needs the PATH of a file, not a folder.`);
  if (verb === "replace" && words.length === 2 && !survivedSplitting(words.slice(1), action.rest))
    throw new UsageError("The quotes inside NEW would be lost. Put NEW on stdin.");
  if (verb === "replace") return { verb, path, replacements: parseReplacements(words, action.stdin) };
  if (verb !== "insert") return { verb, path, text: textOf(words, action) };

  const [line = "", ...text] = words;
  if (!/^\d+$/.test(line)) throw new UsageError("edit insert needs a LINE number after the PATH.");
  return { verb, path, line: Number(line), text: textOf(text, action) };
}

function parseRange(words: string[]): { from: number; to: number } {
  const match = /^(?:(\d+)(?: ?[-:, ] ?(\d*))?)?$/.exec(words.join(" "));
  const from = Math.max(1, Number(match?.[1] ?? 1));
  const to = match?.[2] ? Number(match[2]) : Number.POSITIVE_INFINITY;
  if (!match || to < from) throw new UsageError("edit view takes one PATH, and lines such as 20-60.");
  return { from, to };
}

/**
 * The text to write, from the last words or from stdin. Models often fill in an empty stdin, which counts as
 * none.
 */
function textOf(words: string[], { rest, stdin }: CommandInput): string {
  const text = words.join(" ");
  if (stdin && text)
    throw new UsageError(
      "Text came both after the PATH and on stdin. Use stdin alone, and quote a PATH with spaces.",
    );
  if (stdin) return stdin;
  if (!text) throw new UsageError("The text is missing. Put it on stdin.");

  if ((NO_CONTENT.test(text) && rest.trimEnd().endsWith(text)) || !survivedSplitting(words, rest))
    throw new UsageError("Put the text on stdin, not in cmd.");
  return text.endsWith("\n") ? text : `${text}\n`;
}

/**
 * Whether the last words are still as written. Splitting takes the quotes out of print("hi"), and the
 * indentation out of anything.
 */
function survivedSplitting(lastWords: string[], rest: string): boolean {
  return (
    rest.trimEnd().endsWith(lastWords.join(" ")) || (lastWords.length === 1 && QUOTED_LAST_WORD.test(rest))
  );
}
