import { expect, test } from "vitest";
import { uniqueClaims } from "../../../../src/intents/claim.ts";
import { findOverlaps } from "../../../../src/intents/verdicts/plan-overlaps.ts";
import { claim } from "../../../support/claims.ts";

test.each([
  ["change a.js#f", "change a.js#f", "hold"],
  ["change a.js#Store", "change a.js#Store.get", "hold"],
  ["change a.js#get", "change a.js#Store.get", "hold"],
  ["remove a.js#f", "change a.js#f", "hold"],
  ["remove a.js#f", "use a.js#f", "hold"],
  ["remove a.js", "use a.js#f", "hold"],
  ["remove lib", "change lib/a.js", "hold"],
  ["create new.js#f", "create new.js#g", "hold"],
  ["change a.js#f whole", "change a.js#g", "hold"],
  ["change lib whole", "create lib/new.js", "hold"],
  ["change #planned", "change a.js#planned", "hold"],
  ["change a.js#Store", "change a.js#Store.get seen", "hold"],
  ["remove a.js#Store seen", "change a.js#Store.get", "hold"],

  ["change a.js#f", "change a.js#g", "notice"],
  ["change a.js#Store seen", "change a.js#Store.get", "notice"],
  ["change a.js#get seen", "change a.js#Store.get seen", "notice"],
  ["change a.js", "change a.js#f", "notice"],
  ["change a.js", "change a.js", "notice"],
  ["change a.js#Store.get", "change a.js#Cache.get", "notice"],
  ["change a.js#Store", "change a.js#StoreKey", "notice"],
  ["remove a.js#f", "use a.js", "notice"],
  ["remove a.js#f whole", "use a.js#g", "notice"],

  ["change a.js#f", "change b.js#f", undefined],
  ["change a.js#f", "use a.js#f", undefined],
  ["change a.js whole", "use a.js#f", undefined],
  ["use a.js#f", "use a.js#f", undefined],
  ["remove lib", "change library/a.js", undefined],
  ["change lib", "change lib/a.js#f", undefined],
  ["change #planned", "change a.js", undefined],
  ["change package.json whole shared", "change package.json whole shared", undefined],
  ["create CHANGELOG.md shared", "create CHANGELOG.md", undefined],
])("%s against %s is %s, either way round", (a, b, severity) => {
  const [forward] = findOverlaps([claim(a)], [claim(b)]);
  const [backward] = findOverlaps([claim(b)], [claim(a)]);
  expect([forward?.severity, backward?.severity]).toEqual([severity, severity]);
  expect(forward?.cause).toBe(backward?.cause);
});

test.each([
  ["change a.js#f", "change a.js#f", "also changes a.js#f"],
  ["use a.js#f", "remove a.js#f", "removes a.js#f, which this plan uses"],
  ["remove a.js#f", "use a.js#f", "uses a.js#f, which this plan removes"],
  ["change a.js#f", "change a.js whole", "claims all of a.js"],
  ["change a.js#f", "change a.js#f seen", "has changed a.js#f"],
  ["use a.js#f", "remove a.js#f seen", "has removed a.js#f, which this plan uses"],
])("%s meets %s: the other %s", (mine, theirs, evidence) => {
  expect(findOverlaps([claim(mine)], [claim(theirs)])).toMatchObject([{ evidence }]);
});

test("a claim stays seen when a plan repeats it, and an override of it still applies", () => {
  const [seen, planned] = [claim("change a.js#f seen"), claim("change a.js#f")];
  expect(uniqueClaims([seen, planned])).toEqual([seen]);
  expect(findOverlaps([planned], [seen])[0].cause).toBe(findOverlaps([planned], [planned])[0].cause);
});

test("parts of one declared concept hold, for one cause whichever parts they are", () => {
  const inBilling = (text) => [{ ...claim(text), concept: "billing" }];
  expect(findOverlaps(inBilling("change a.js"), inBilling("change b.js#f"))).toEqual([
    { severity: "hold", evidence: "changes b.js#f, part of the concept billing", cause: "concept billing" },
  ]);
  expect(findOverlaps(inBilling("remove a.js#f"), inBilling("use b.js#g"))).toEqual([]);
});
