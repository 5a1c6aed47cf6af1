import fc from "fast-check";
import { expect, test } from "vitest";
import { coarsen, describeRange, parseReplacements } from "../../../src/intents/ranges.ts";

test("a diff is read by its lines, even where they look like headings or git leaves blank ones bare", () => {
  const diff =
    "--- a/x\n+++ b/x\n@@ -2,4 +2,4 @@ f()\n @@ -9 +9 @@\n--- a\n\n+++ b\n z\n@@ -9 +9 @@\n-y\n\\ No newline\n+y\n";
  expect(parseReplacements(diff)).toEqual([
    { range: [2, 3], added: "" },
    { range: [4, 4], added: "+++ b\n" },
    { range: [8, 9], added: "+y\n" },
  ]);
  expect(parseReplacements("@@ -0,0 +1 @@\n+a\n")).toEqual([{ range: [0, 0], added: "+a\n" }]);
  expect(parseReplacements("Binary files a/x and b/x differ\n")).toBeNull();
});

test("coarsened ranges are few enough, cover every range, and stay as they are if they fit", () => {
  const steps = fc.array(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.nat(3)));
  const property = fc.property(steps, fc.integer({ min: 1, max: 8 }), (gapsAndLengths, most) => {
    const ranges = [];
    for (const [gap, length] of gapsAndLengths) {
      const start = (ranges.at(-1)?.[1] ?? -1) + gap;
      ranges.push([start, start + length]);
    }
    const coarse = coarsen(ranges, most);
    expect(coarse).toHaveLength(Math.min(most, ranges.length));
    expect(ranges.filter(([a, b]) => !coarse.some(([start, end]) => start <= a && b <= end))).toEqual([]);
    if (ranges.length <= most) expect(coarse).toEqual(ranges);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [[9, 14], "changed lines 10-14 of a.js"],
  [[0, 1], "changed line 1 of a.js"],
  [[3, 3], "added lines after line 3 of a.js"],
  [[0, 0], "added lines at the top of a.js"],
])("%j is told as an editor numbers it", (range, words) => {
  expect(describeRange(range, "a.js")).toBe(words);
});
