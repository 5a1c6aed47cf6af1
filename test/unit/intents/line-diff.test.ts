import fc from "fast-check";
import { expect, test } from "vitest";
import { diffLines } from "../../../src/intents/line-diff.ts";

function applied(before, hunks) {
  const lines = [...before];
  for (const { removed, added } of hunks.toReversed()) {
    expect(lines.splice(removed.first - 1, removed.lines.length, ...added.lines)).toEqual(removed.lines);
  }
  return lines;
}

test("the hunks turn the old lines into the new, and say where in both", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "c", "}", ""), { maxLength: 30 });
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const hunks = diffLines(before, after);
      expect(applied(before, hunks)).toEqual(after);
      for (const { added } of hunks) {
        expect(after.slice(added.first - 1, added.first - 1 + added.lines.length)).toEqual(added.lines);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a rewrite too large to search is one hunk between the unchanged ends", () => {
  const version = (name) => ["top", ...Array.from({ length: 3000 }, (_, line) => `${name} ${line}`), "end"];
  const hunks = diffLines(version("old"), version("new"));
  expect(hunks).toMatchObject([{ removed: { first: 2 }, added: { first: 2 } }]);
  expect(applied(version("old"), hunks)).toEqual(version("new"));
});
