import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellQuote } from "../../../../src/core/text.ts";
import { splitWords, unquoted } from "../../../../src/harness/loop/words.ts";
import { runs } from "../../../support/fuzzing.ts";

test("a line is split as bash splits it", () => {
  const inside = (...pieces) =>
    fc.array(fc.constantFrom("a", "é", " ", "\n", ...pieces)).map((all) => all.join(""));
  const piece = fc.oneof(
    fc.constantFrom("a", "ü", " ", "\t", "\\ ", "\\\\", "\\'", '\\"', "\\n", "\\\n"),
    inside('"', "\\", "$").map((text) => `'${text}'`),
    inside("'", '\\"', "\\\\", "\\n", "\\$", "\\\n").map((text) => `"${text}"`),
  );
  const lines = fc.sample(
    fc.array(piece).map((pieces) => pieces.join("")),
    { seed: 5, numRuns: 500 },
  );
  const input = lines.map((line) => `printf '%s\\1' start ${line}\nprintf '\\2'`).join("\n");
  const byBash = execFileSync("bash", { input, encoding: "utf8" }).split("\x02").slice(0, -1);
  expect(lines.map(splitWords)).toEqual(byBash.map((words) => words.split("\x01").slice(1, -1)));
});

test("any words survive being quoted and split", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary" })), (words) => {
      expect(splitWords(words.map(shellQuote).join(" "))).toEqual(words);
    }),
    runs(100),
  );
});

test("nothing is expanded, and an unclosed quote is an error", () => {
  expect(splitWords("$HOME *.js a;b #c")).toEqual(["$HOME", "*.js", "a;b", "#c"]);
  expect(() => splitWords("it's")).toThrow("a ' is not closed");
});

test.each([
  ['"npm test"', "npm test"],
  ['"$CC" -o "a b"', '"$CC" -o "a b"'],
  ["'Tis the dogs' bowl'", "'Tis the dogs' bowl'"],
  ["it's", "it's"],
])("only quotes around the whole of %s come off", (written, meant) => {
  expect(unquoted(written)).toBe(meant);
});
