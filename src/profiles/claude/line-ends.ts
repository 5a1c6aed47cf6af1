// Edit works on text whose lines end in "\n", and puts the file's own line ends back afterwards.
import { diffArrays } from "diff";

const SAMPLE_LENGTH = 4096;
/** The limit on the diff, whose time grows with the square of this. */
const MOST_CHANGED_LINES = 2000;
const BARE_NEWLINE = /(?<!\r)\n/;

export function withLineEndsOf(original: string, edited: string): string {
  const sample = original.slice(0, SAMPLE_LENGTH);
  const prefersCrlf = sample.split("\r\n").length > sample.split(BARE_NEWLINE).length;
  const isMixed = original.includes("\r\n") && BARE_NEWLINE.test(original) && !original.includes("\r\r\n");
  if (isMixed) return withMixedLineEnds(original, edited, prefersCrlf);
  return prefersCrlf ? toCrlf(edited) : edited;
}

/** Unchanged lines keep their ends. New ones get CRLF only where no line that they stand in for had LF. */
function withMixedLineEnds(original: string, edited: string, prefersCrlf: boolean): string {
  const lines = linesOf(original);
  const changes = diffArrays(linesOf(original.replaceAll("\r\n", "\n")), linesOf(edited), {
    maxEditLength: MOST_CHANGED_LINES,
  });
  if (!changes) return prefersCrlf ? toCrlf(edited) : edited;

  let position = 0;
  let result = "";
  let replaced = "";
  for (const { added, removed, value } of changes) {
    if (added) {
      const adjacent = result === "" ? (lines[position] ?? "") : result.slice(-2);
      const models = replaced.endsWith("\n") ? replaced : adjacent + replaced;
      result += prefersCrlf && !BARE_NEWLINE.test(models) ? toCrlf(value.join("")) : value.join("");
    } else {
      const text = lines.slice(position, position + value.length).join("");
      position += value.length;
      replaced = removed ? text : "";
      if (!removed) result += text;
    }
  }
  return result;
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function toCrlf(text: string): string {
  return text.replace(/\r?\n/g, "\r\n");
}
