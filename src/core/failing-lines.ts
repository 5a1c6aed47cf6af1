// Shortens what a test runner or a compiler has printed, and keeps the lines that say what failed and why.
import { cutMiddle, gapOf, lengthBeforeCuts } from "./text.ts";

/** The line that names a failure. */
const FAILURE = anyOf(
  /^\s*not ok\b(?!.*# (?:TODO|SKIP))/, // TAP, and so node --test, tape and bats
  /^\s*(?:[✗✘✕✖×❌]|● (?!Console)|\(fail\))/, // Jest, Vitest, Mocha, Playwright, Bun, node --test
  /\b(?:FAIL(?:ED|URE)?|Failed(?= \S))\b(?![:=] ?0\b)/, // pytest, unittest, Go, Cargo, JUnit, GoogleTest, dotnet
  /^\s*\d+\) \S|^(?:Failure|Error):$|\*\*\*Failed/, // Mocha, RSpec, PHPUnit, ExUnit, Minitest, CTest
  /^_{3,} .+ _{3,}$|^ERROR: \w+ \(|\.\.\. ERROR$|::\S+ ERROR\b|<<< ERROR!/, // pytest, unittest, Surefire
  /^---- .+ stdout ----$|\bpanicked at\b|^panic: /, // Cargo, Go
  /(?:^|[\d)]:? (?:- )?)(?:fatal )?error(?:\[\w+\]| [A-Z]+\d+)?:|^\s+\d+:\d+\s+error\s/, // compilers, ESLint
);
/** A line that may say why. Tests that pass print these too. */
const REASON = anyOf(
  /^E {2,}|^>\s|^\s*(?:left|right):|^Traceback /,
  /(?:error|exception|failure)\b|\b(?:assert\w*|expected|received|actual|got|want|fail(?:ed|s)?)\b/i,
);
/** The line of a test that did not fail, whatever its name says. It ends the details of the one before. */
const PASS =
  /^\s*(?:ok\b|[✓✔√○↓]|\(pass\)|(?:--- )?PASS\b|Passed |\[ +OK \])|(?:\.\.\. ok|\sPASSED(?: +\[.*)?)$/;
/** A line that tells nothing: a heading before a test's result, or a stack frame in a runtime or a library. */
const NOISE = /^\s*(?:# Subtest:|=== (?:RUN|PAUSE|CONT) )|\bnode:[a-z_/]+:\d|^\s+at .*node_modules/;

const LONGEST_LINE = 400;
/** The shares of the length that go to the start, and to the end, where a runner sums up. */
const HEAD_SHARE = 0.05;
const TAIL_SHARE = 0.2;
/** How many lines after a failure, and before it, may be its details. */
const LINES_AFTER = 80;
const LINES_BEFORE = 8;
/** The room for the mark of a cut, with its line break. */
const GAP_LENGTH = gapOf(999_999_999).length + 1;

/** Cuts an output to about this length, by whole lines, and marks each cut. With no failure in it, both ends stay. */
export function keepFailingLines(output: string, length: number): string {
  if (output.length <= length) return output;
  const lines = output.split("\n");
  const failing = failingLinesOf(lines);
  if (failing.length === 0) return cutMiddle(output, length, 0.2);

  const kept = new Set<number>();
  let room = length - GAP_LENGTH;
  const keep = (indexes: number[], most: number): void => {
    const floor = Math.max(0, room - most);
    for (const index of indexes) {
      if (kept.has(index)) continue;
      const joins = Number(kept.has(index - 1)) + Number(kept.has(index + 1));
      const cost = shortened(lines[index] ?? "").length + 1 + (1 - joins) * GAP_LENGTH;
      if (room - cost < floor) return;
      room -= cost;
      kept.add(index);
    }
  };
  const fromStart = [...lines.keys()];
  const fromEnd = fromStart.toReversed();
  keep(fromStart, length * HEAD_SHARE);
  keep(fromEnd, length * TAIL_SHARE);
  keep(failing, room);
  keep(fromEnd, room);
  return withGaps(lines, kept);
}

/**
 * The indexes of the lines about failures, the most telling first: their names, their reasons, and the lines near
 * them. An earlier failure gets more of its details, as it is often the cause of the rest.
 */
function failingLinesOf(lines: string[]): number[] {
  const kinds = lines.map(kindOf);
  const ranks = new Map<number, number>();
  const rank = (index: number, value: number): void =>
    void ranks.set(index, Math.min(value, ranks.get(index) ?? value));
  const rankDetails = (from: number, step: 1 | -1, reach: number, base: number): void => {
    for (let distance = 1; distance <= reach; distance++) {
      const kind = kinds[from + step * distance];
      if (kind === undefined || kind === "pass" || kind === "failure") return;
      const weight = (kind === "reason" ? 0.2 : 1) * (step > 0 ? 1 : 3);
      if (kind !== "noise") rank(from + step * distance, base + distance * weight);
    }
  };
  const indexesOf = (wanted: LineKind): number[] =>
    kinds.flatMap((kind, index) => (kind === wanted ? index : []));

  for (const [place, index] of indexesOf("failure").entries()) {
    rank(index, place / 4);
    rankDetails(index, 1, LINES_AFTER, place);
    rankDetails(index, -1, LINES_BEFORE, place);
  }
  // These are all there is to go by in a crash, or in the output of a runner that is not known.
  for (const [place, index] of indexesOf("reason").entries()) {
    rank(index, LINES_AFTER + place);
    rankDetails(index, 1, LINES_BEFORE, LINES_AFTER + place);
  }
  return [...ranks].sort(([, a], [, b]) => a - b).map(([index]) => index);
}

type LineKind = "pass" | "noise" | "failure" | "reason" | "other";

function kindOf(whole: string): LineKind {
  const line = whole.slice(0, LONGEST_LINE).trimEnd();
  if (PASS.test(line)) return "pass";
  if (NOISE.test(line)) return "noise";
  if (FAILURE.test(line)) return "failure";
  return REASON.test(line) ? "reason" : "other";
}

/** A long line loses its middle, as it may end with what was expected. */
function shortened(line: string): string {
  return line.length > LONGEST_LINE + 2 * GAP_LENGTH ? cutMiddle(line, LONGEST_LINE) : line;
}

function withGaps(lines: string[], kept: Set<number>): string {
  const parts: string[] = [];
  let next = 0;
  for (const index of [...[...kept].sort((a, b) => a - b), lines.length]) {
    if (index > next) parts.push(gapOf(lengthBeforeCuts(lines.slice(next, index).join("\n"))));
    if (index < lines.length) parts.push(shortened(lines[index] ?? ""));
    next = index + 1;
  }
  return parts.join("\n");
}

function anyOf(...patterns: RegExp[]): Pick<RegExp, "test"> {
  return { test: (line) => patterns.some((pattern) => pattern.test(line)) };
}
