import { UsageError } from "../tools/tool.ts";

/**
 * Splits a line into words. Quotes and backslashes work as in a shell, but nothing is expanded, and no
 * character is an operator.
 */
export function splitWords(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let index = 0; index < line.length; index++) {
    const character = line.charAt(index);
    const next = line.charAt(index + 1);
    const escapes =
      character === "\\" && next !== "" && (quote ? quote === '"' && '"\\$`\n'.includes(next) : true);
    if (escapes) {
      if (next !== "\n") word = (word ?? "") + next;
      index++;
    } else if (character === quote) {
      quote = undefined;
    } else if (!quote && (character === '"' || character === "'")) {
      quote = character;
      word ??= "";
    } else if (quote || !" \t\r\n".includes(character)) {
      word = (word ?? "") + character;
    } else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  if (quote) throw new UsageError(`a ${quote} is not closed`);
  return word === undefined ? words : [...words, word];
}

/** The text without quotes around the whole of it. Models quote a script or a sentence as often as not. */
export function unquoted(text: string): string {
  if (!/^["']/.test(text) || !/["']$/.test(text)) return text;
  try {
    const [only = "", ...others] = splitWords(text);
    return others.length === 0 ? only : text;
  } catch {
    return text;
  }
}
