// Recognises text from project memory when it comes round again. If it were captured, memory would store its own
// output.
import { wordsOf } from "./text.ts";

/** The tags around remembered text, so that it reads as notes, and is recognised if it is seen again. */
export const NOTES_OPEN = "<project-notes>";
export const NOTES_CLOSE = "</project-notes>";
export const LEFT_OUT = "[remembered text]";

/** Either tag, also as JSON and HTML escape it. Only a closing one has the group. */
const TAG = new RegExp(
  String.raw`(?:<|\\{1,8}u003c|&lt;)(\\{0,8}/)?${NOTES_OPEN.slice(1, -1)}(?:>|\\{1,8}u003e|&gt;)`,
  "gi",
);
const TOOL_THAT_RECALLS = /^(?:mem\s+search|agent\s+(?:read|query))\b/;
/** A tool of `tether mcp`. Each agent joins a server's name to its tool's in its own way. */
const MCP_TOOL_THAT_RECALLS = /^\S*tether\S*?[_.:/-](?:memory_[a-z]+|read)(?:\s|$)/;
const SHELL_THAT_RECALLS = /\btether(?:\.cjs)?["']?\s+(?:context|mem|thread|read)(?![\w./-])|\btether\.db\b/;
/** The length of a phrase. Fewer words in a row are the same by chance. */
const PHRASE_WORDS = 4;

/**
 * The text without its blocks of notes. A block that has lost a tag, as when an output is cut, reaches to that
 * end of the text.
 */
export function withoutNotes(text: string): string {
  let kept = "";
  let from: number | undefined = 0;
  for (const { 0: tag, 1: closes, index } of text.matchAll(TAG)) {
    if (from !== undefined) kept += closes ? LEFT_OUT : text.slice(from, index) + LEFT_OUT;
    from = closes ? index + tag.length : undefined;
  }
  return from === undefined ? kept : kept + text.slice(from);
}

/** Whether a call prints project memory. `cmd` is spelt as in the `turns` table. */
export function printsMemory(cmd: string, shell = cmd.startsWith("bash ") ? cmd : ""): boolean {
  return TOOL_THAT_RECALLS.test(cmd) || MCP_TOOL_THAT_RECALLS.test(cmd) || SHELL_THAT_RECALLS.test(shell);
}

/** Drops each line made wholly of phrases that were shown. One new word, such as "not", keeps it. */
export function withoutRepeats(text: string, shown: string[]): string {
  if (shown.length === 0) return text;
  const known = new Set(shown.flatMap(phrasesOf));
  const isRepeat = (line: string): boolean => {
    const phrases = phrasesOf(line.replace(/^\s*\d+[.):\t→]/, ""));
    return phrases.length > 0 && phrases.every((phrase) => known.has(phrase));
  };
  return text
    .split("\n")
    .filter((line) => !isRepeat(line))
    .join("\n");
}

function phrasesOf(text: string): string[] {
  const words = wordsOf(text.toLowerCase());
  return words.slice(PHRASE_WORDS - 1).map((_, start) => words.slice(start, start + PHRASE_WORDS).join(" "));
}
