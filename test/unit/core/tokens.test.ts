import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { encode as cl100k } from "gpt-tokenizer/encoding/cl100k_base";
import { encode as o200k } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { locales } from "zod";
import { estimateTokens, withinTokens } from "../../../src/core/tokens.ts";

const realTokens = (text) => Math.max(o200k(text).length, cl100k(text).length);
const sample = (arbitrary) => fc.sample(arbitrary, { seed: 6, numRuns: 200 });
const runsOf = (arbitrary) =>
  sample(fc.array(arbitrary, { minLength: 40, maxLength: 40 }).map((parts) => parts.join(" ")));
const gibberish = (alphabet) =>
  runsOf(fc.string({ unit: fc.constantFrom(...alphabet), minLength: 2, maxLength: 12 }));

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const RULES = [
  "Always run the full test suite from the repository root before you finish, and read every failure before changing any code.",
  "Use `pnpm install --frozen-lockfile` instead of npm, because this repository keeps its lockfile under version control.",
  "When a migration fails, roll it back with `make db-reset` before you try again, and never edit an applied one.",
  "Ask the user before deleting any generated files, since the documentation build depends on several of them being present in advance.",
  "Put new helper functions in src/lib/format.ts and export them from the index file, not from each module.",
  "Don't use `edit replace` on a file that you haven't viewed in this session; view it first.",
];
const paragraphs = readdirSync("docs", { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .flatMap((name) => readFileSync(`docs/${name}`, "utf8").split("\n\n"))
  .map((paragraph) => paragraph.replace(/\s+/g, " "));
const translations = Object.values(locales).map((locale) => {
  const issues = [
    { code: "invalid_union" },
    { code: "too_big", origin: "string", maximum: 5, inclusive: true },
    { code: "not_multiple_of", divisor: 2 },
    { code: "too_small", origin: "array", minimum: 2, inclusive: true },
  ];
  return issues.map((issue) => locale().localeError(issue)).join(". ");
});

test.each([
  ["prose", paragraphs],
  ["commands", runsOf(fc.constantFrom(...Object.values(JSON.parse(readFileSync("package.json")).scripts)))],
  ["paths", runsOf(fc.constantFrom(...readdirSync("src", { recursive: true })))],
  ["other languages and scripts", translations],
  ["random letters", gibberish(LETTERS)],
  ["random capitals", gibberish(LETTERS.toUpperCase())],
  ["hashes", gibberish("0123456789abcdef")],
  ["random signs", gibberish("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")],
  ["any characters", runsOf(fc.string({ unit: "grapheme", minLength: 1 }))],
])("the most of %s that passes for 30 tokens nearly always is at most 30", (_, texts) => {
  const longest = texts.map((text) => withinTokens(text, 30)).filter((start) => start.endsWith("…"));
  const counts = longest
    .map((start) => start.slice(0, -1))
    .filter((start) => estimateTokens(start) <= 30)
    .map(realTokens);
  expect(counts.length).toBeGreaterThan(30);
  expect(counts.filter((count) => count > 30).length / counts.length).toBeLessThan(0.06);
  expect(Math.max(...counts)).toBeLessThan(38);
});

test.each(RULES)("an English rule of about 24 tokens passes for 30: %s", (rule) => {
  expect(Math.abs(realTokens(rule) - 24)).toBeLessThanOrEqual(2);
  expect(estimateTokens(rule)).toBeLessThanOrEqual(30);
});

test("one endless word is not taken for English", () => {
  expect(estimateTokens(`Use the ${"ratenisol".repeat(15)}`)).toBeGreaterThan(30);
});

test("a text is cut only if it is too long, and never inside a character", () => {
  const property = fc.property(fc.string({ unit: "grapheme", maxLength: 60 }), fc.nat(80), (text, most) => {
    const kept = withinTokens(text, most);
    if (estimateTokens(text) <= most) return kept === text;
    return kept.endsWith("…") && text.startsWith(kept.slice(0, -1)) && kept.isWellFormed();
  });
  fc.assert(property, { seed: 6 });
});
