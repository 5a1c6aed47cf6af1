import { expect, test } from "vitest";
import { summariseClaims } from "../../../../src/cli/views/claims-view.ts";

const many = (count, target) => Array.from({ length: count }, (_, index) => target.replace("N", index));

test("twenty claims are listed, and more are counted by folder", () => {
  expect(summariseClaims(many(20, "a.js#fN"))).toEqual(many(20, "a.js#fN"));
  expect(summariseClaims([...many(99, "a.js#x/N"), ...many(1001, "src/api/vN/index.ts")])).toEqual([
    "1,100 claims: 1,001 in src/api/, 99 in ./. --json lists them all.",
  ]);
});
