// Finds secrets behind escapes, as in a string of source code or of JSON that was cut off, or among colours.
import type { SecretSpan } from "./spans.ts";

/** Each layer doubles the backslashes, so no real text comes near this. */
const MAX_LAYERS = 12;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour starts with ESC.
const ESCAPE = /\\(?:["'\\/nrt]|u[\da-fA-F]{4})|\x1b\[[\d;]{0,32}[mK]/g;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/**
 * What `find` sees in the text and under each layer of escapes. No span ends inside an escape that it undid. A line
 * that is still escaped under the last layer cannot be judged, and counts as secret.
 */
export function throughEscapes(
  text: string,
  find: (text: string) => SecretSpan[],
  layers = MAX_LAYERS,
): SecretSpan[] {
  const spans = find(text);
  const inner = text.replace(ESCAPE, meaningOf);
  if (inner.length === text.length) return spans;
  if (layers === 1) return spans.concat(escapedLines(text));
  const deeper = throughEscapes(inner, find, layers - 1);
  if (deeper.length === 0) return spans;
  const origins = originsIn(text);
  const outer = ([start, end]: SecretSpan): SecretSpan => {
    const last = origins[end - 1] ?? 0;
    const [, lastEscape] = new RegExp(`^(${ESCAPE.source})`).exec(text.slice(last, last + 6)) ?? [];
    return [origins[start] ?? 0, last + (lastEscape?.length ?? 1)];
  };
  return spans.concat(deeper.map(outer));
}

function escapedLines(text: string): SecretSpan[] {
  return [...text.matchAll(/[^\n]+/g)]
    .filter(([line]) => line.search(ESCAPE) !== -1)
    .map(({ 0: line, index }) => [index, index + line.length]);
}

function meaningOf(sequence: string): string {
  const [first, letter = ""] = sequence;
  if (first !== "\\") return "";
  return letter === "u"
    ? String.fromCharCode(Number.parseInt(sequence.slice(2), 16))
    : (CONTROLS[letter] ?? letter);
}

/** For each character of the unescaped text, where it started in this one. */
function originsIn(text: string): Uint32Array {
  const origins = new Uint32Array(text.length);
  let count = 0;
  let at = 0;
  for (const { 0: sequence, index } of text.matchAll(ESCAPE)) {
    const kept = index + meaningOf(sequence).length;
    while (at < kept) origins[count++] = at++;
    at = index + sequence.length;
  }
  while (at < text.length) origins[count++] = at++;
  return origins;
}
