import { expect, test } from "vitest";
import { excerptOfOutput } from "../../../../src/memory/threads/text.ts";

test("a long output is kept as its first faults and its end, with no stack", () => {
  const output = [
    "ok 1 - reads one unit",
    "not ok 2 - adds its units up",
    "  AssertionError: 3600 == 5400",
    ...Array(30).fill("    at Test.run (node:internal/test:1:2)"),
    ...Array.from({ length: 50 }, (_, index) => `ok ${index + 3} - another`),
    "# fail 1",
  ].join("\n");
  const gist = excerptOfOutput(output, 200);
  expect(gist).toMatch(/^not ok 2 - adds its units up AssertionError: 3600 == 5400….*another # fail 1$/);
  expect(gist).toHaveLength(200);
});

test("a short output is kept whole", () => {
  expect(excerptOfOutput("2 tests\r\n\tfailed\n", 200)).toBe("2 tests failed");
});
