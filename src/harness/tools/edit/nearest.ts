import { countShared, wordsOf } from "../../../core/text.ts";
import { linesOf, numbered } from "./lines.ts";

const MOST_LINES = 12;
const WIDTH = 200;

/** Shows the stretch of `content` that is most like `wanted`, for the model to copy. */
export function nearestLines(content: string, wanted: string): string {
  const lines = linesOf(content);
  const wantedWords = linesOf(wanted.trim()).slice(0, MOST_LINES).map(wordSet);
  const scores = new Float64Array(lines.length);
  for (const [index, line] of lines.entries()) {
    const words = wordSet(line);
    for (const [offset, expected] of wantedWords.entries()) {
      const start = index - offset;
      if (start >= 0) scores[start] = (scores[start] ?? 0) + similarity(words, expected);
    }
  }
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  if (best === 0) return "View the file, and copy the text exactly.";
  const start = scores.indexOf(best);
  const shown = lines
    .slice(start, start + wantedWords.length)
    .map((line, index) => numbered(line, start + index + 1, WIDTH));
  return ["Copy it exactly, without line numbers. The nearest is:", ...shown].join("\n");
}

function wordSet(line: string): Set<string> {
  return new Set(wordsOf(line.toLowerCase()));
}

function similarity(one: Set<string>, other: Set<string>): number {
  const shared = countShared(one, other);
  return shared && shared / (one.size + other.size - shared);
}
