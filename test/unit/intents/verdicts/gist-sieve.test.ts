import fc from "fast-check";
import { expect, test } from "vitest";
import { compareGists, EMPTY_GIST, mayBeAlike } from "../../../../src/intents/verdicts/gist.ts";

test("the sieve lets through every pair of gists that are alike, and stops others", () => {
  const words = fc.subarray(["cart", "price", "tax", "user", "list", "mail"], { maxLength: 4 });
  const paths = fc.subarray(["a.js", "b.js", "c.js", "d.js"], { maxLength: 2 });
  const types = fc.constantFrom([], [], [], [["Cart", "cart"]], [["Mail", "mail"]]);
  const gist = fc
    .tuple(words, words, paths, types, words)
    .map(([subject, terms, files, newTypes, newThings]) => ({
      ...EMPTY_GIST,
      ...{ subject, summary: subject, newTypes, newThings },
      terms: terms.map((term) => [term, terms.length ** -0.5]),
      files: files.map((path) => ({ path, weight: 0.8, symbols: [["run", 0.8]] })),
    }));
  const seen = new Set();
  fc.assert(
    fc.property(gist, gist, (a, b) => {
      const evidence = compareGists(a, b)?.evidence;
      if (evidence) expect(mayBeAlike(a, b)).toBe(true);
      seen.add(mayBeAlike(a, b) ? evidence?.split(" ", 2).join(" ") : "stopped");
    }),
    { seed: 6, numRuns: 2000 },
  );
  expect([...seen]).toEqual(
    expect.arrayContaining(["stopped", "also adds", "plans the", "plans similar", "is likely"]),
  );
});
