import { expect, test } from "vitest";
import { commonRankOf } from "../../../../src/memory/recall/common-words.ts";
import { LEAST_LIKENESS, leastLikenessFor } from "../../../../src/memory/recall/familiarity.ts";
import { findMatches } from "../../../../src/memory/recall/matching.ts";
import { queryOf } from "../../../../src/memory/recall/query.ts";
import { termOf } from "../../../../src/memory/recall/search-terms.ts";
import { RecallStore } from "../../../../src/memory/sqlite/recall-store.ts";
import { openRecall } from "../../../support/recall.ts";

const SUBJECTS = ["invoice ledger", "coupon voucher", "payroll payslip", "refund chargeback"];
const { usual } = LEAST_LIKENESS;

async function storeWith(size, titleOf = (n) => `Keep the ${SUBJECTS[n % 4]} in order when it is saved`) {
  const recall = await openRecall({ git: false });
  recall.database.transaction(() => {
    for (let n = 0; n < size; n++) recall.remember(`m${n}`, titleOf(n), `Case ${n}`);
  })();
  const find = (prompt) => findMatches(new RecallStore(recall.database), queryOf(prompt));
  return { ...recall, find, least: (prompt) => leastLikenessFor(queryOf(prompt), prompt, find(prompt)) };
}

test("a prompt in the project's own words gets a note that shares little with it", async () => {
  const { ask, find } = await storeWith(120);
  const prompt = "Paginate the invoice ledger for auditors";
  expect(Math.max(...find(prompt).matches.map(({ likeness }) => likeness))).toBeLessThan(usual);
  expect((await ask(prompt)).text).toContain("invoice ledger");
});

test("a prompt in any project's words has to share more, but a note on just its subject is still sent", async () => {
  const { ask, find, remember } = await storeWith(120);
  remember("timeouts", "A default timeout", "The option is in seconds.");
  const prompt = "Set a default timeout on the stream object";
  expect(find(prompt).matches[0].likeness).toBeGreaterThan(usual);
  expect((await ask(prompt)).text).toBe("");
  expect((await ask("What is the default timeout?")).text).toContain("in seconds");
});

test("longer notes make a prompt less familiar, as they have more of any word", async () => {
  const prompt = "Set a default timeout for each invoice";
  const findings = (await storeWith(120)).find(prompt);
  const leastAt = (noteLength) => leastLikenessFor(queryOf(prompt), prompt, { ...findings, noteLength });
  expect(findings.noteLength).toBeCloseTo(60, -1);
  expect(leastAt(2000)).toBeGreaterThan(leastAt(findings.noteLength));
});

test("familiarity does not count in a small store, or in one that is not in English", async () => {
  expect((await storeWith(8)).least("Paginate the invoice ledger")).toBe(usual);
  const german = await storeWith(120, (n) => `Die Rechnung wird nach dem Speichern neu sortiert ${n}`);
  expect(german.least("Wie wird das Wetter nach dem Regen?")).toBe(usual);
});

test("a word is common in any of its forms, and a project's own is not", () => {
  expect(commonRankOf(termOf("files"))).toBeLessThan(commonRankOf(termOf("timeouts")));
  expect(commonRankOf(termOf("payslip"))).toBeUndefined();
});
