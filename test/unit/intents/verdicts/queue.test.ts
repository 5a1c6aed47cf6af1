// The short cuts that make a large queue quick must never change an answer.
import fc from "fast-check";
import { expect, test } from "vitest";
import { compareGists, EMPTY_GIST, mayBeAlike } from "../../../../src/intents/verdicts/gist.ts";
import { surveyQueue } from "../../../../src/intents/verdicts/queue.ts";
import { team } from "../../../support/team.ts";

test("a survey that remembers earlier ones equals a fresh one, even of intents that have gone back", () => {
  const step = fc.tuple(
    fc.constantFrom("want", "want", "want", "edit", "work", "end"),
    fc.constantFrom(..."ABCDEFG"),
    fc.constantFrom("x", "y", "z", "xy", "yz"),
    fc.nat(),
  );
  const kinds = new Set();
  fc.assert(
    fc.property(fc.array(step, { minLength: 40, maxLength: 40 }), (steps) => {
      const agents = team();
      const history = [];
      for (const [action, id, symbols, pick] of steps) {
        if (action === "end") agents.end(id);
        else if (action !== "edit") agents.want(id, symbols, { worktree: `/${id}` });
        if (["edit", "work"].includes(action) && agents.hasAsked(id)) agents.edit(id, symbols);
        if (action === "work") agents.report(id);
        history.push(agents.board.counted);
        const intents = history.at(-1 - (pick % Math.min(3, history.length)));
        const queue = surveyQueue(intents);
        expect(JSON.stringify(queue)).toBe(JSON.stringify(surveyQueue(structuredClone(intents))));
        for (const { blocking, passed } of queue)
          for (const { against } of [...blocking, ...passed]) kinds.add(against);
      }
    }),
    { seed: 5, numRuns: 25 },
  );
  expect([...kinds].sort()).toEqual(["request", "unmerged", "work"]);
});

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
