import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findPlans, PLAN_ENDS, PLAN_OPENS } from "../../../src/intents/sentinels.ts";
import { PLAN_REQUEST } from "../../../src/session/agent-messages.ts";
import { runs } from "../../support/fuzzing.ts";

const JSON_TEXT = '{"summary": "Add expiry", "steps": ["Store a deadline"]}';
const PLAN = { summary: "Add expiry", steps: ["Store a deadline"] };
const block = (body) => `${PLAN_OPENS}\n${body}\n${PLAN_ENDS}`;
const FENCE = "```";

describe("what models really write is accepted", () => {
  test.each([
    ["prose around it", `Here goes.\n${block(JSON_TEXT)}\nNow to work {soon}.`],
    ["a fence around it", `${FENCE}\n${block(JSON_TEXT)}\n${FENCE}`],
    ["a fence inside it", block(`${FENCE}json\n${JSON_TEXT}\n${FENCE}`)],
    ["CRLF", `Plan:\n${block(JSON_TEXT)}\n`.replaceAll("\n", "\r\n")],
    ["one line", `${PLAN_OPENS} ${JSON_TEXT} ${PLAN_ENDS}`],
    ["no closing sentinel", `${PLAN_OPENS}\n${JSON_TEXT}`],
    ["trailing commas", block('{"summary": "Add expiry", "steps": ["Store a deadline",],}')],
    ["a comment", block('{"summary": "Add expiry", // {why}\n "steps": ["Store a deadline"]}')],
    [
      "extra keys and nulls",
      block('{"summary": "Add expiry", "steps": ["Store a deadline"], "risk": {"a": 1}, "uses": null}'),
    ],
    [
      "steps as objects",
      block('{"summary": "Add expiry", "steps": [{"id": 1, "description": "Store a deadline"}]}'),
    ],
    ["one step with no list", block('{"summary": "Add expiry", "steps": "Store a deadline"}')],
  ])("%s", (_name, text) => {
    expect(findPlans(text)).toEqual([{ value: PLAN }]);
  });

  test("targets as objects", () => {
    const [{ value }] = findPlans(
      block(JSON.stringify({ ...PLAN, changes: [{ path: "a.js", symbol: "f" }, { file: "b.js" }] })),
    );
    expect(value.changes).toEqual(["a.js#f", "b.js"]);
  });

  test("a summary that quotes the sentinels, or holds U+2028 before one", () => {
    const [found, ...others] = findPlans(
      block(JSON.stringify({ ...PLAN, summary: `Parse ${PLAN_ENDS} and\u2028${PLAN_OPENS}{` })),
    );
    expect([found.value.summary, others]).toEqual([`Parse ${PLAN_ENDS} and ${PLAN_OPENS}{`, []]);
  });
});

test.each([
  `I will write ${PLAN_OPENS} ${JSON_TEXT} ${PLAN_ENDS} next.`,
  `${PLAN_OPENS} is the marker, as in ${JSON_TEXT}`,
  `> ${PLAN_OPENS}\n> ${JSON_TEXT}`,
  `\`${PLAN_OPENS}\`\n${JSON_TEXT}`,
])("a mention is no plan: %j", (text) => {
  expect(findPlans(text)).toEqual([]);
});

test.each([
  ["no JSON", `${block("soon")}\n${JSON_TEXT}`, "no JSON object"],
  ["cut-off JSON", block('{"summary": "Add'), "invalid JSON"],
  ["no steps", block('{"summary": "Add expiry"}'), "steps: missing"],
  ["the request's own template", PLAN_REQUEST, "summary: expected words"],
  ["201 steps", block(JSON.stringify({ ...PLAN, steps: Array(201).fill("x") })), "201 steps"],
  ["over 64 KB", block(JSON.stringify({ ...PLAN, summary: "я".repeat(33_000) })), "64 KB"],
  ["endless nesting", block(`{"summary": ${"[".repeat(60_000)}`), "JSON"],
])("%s is a problem with a reason", (_name, text, problem) => {
  expect(findPlans(text)).toEqual([{ problem: expect.stringContaining(problem) }]);
});

test("any plan, among any prose, comes back with no control character in it", () => {
  const words = fc.string({ unit: "binary" }).map((text) => `x${text}x`.normalize());
  const prose = fc.string({ unit: "binary" });
  fc.assert(
    fc.property(words, fc.array(words), prose, prose, (summary, steps, before, after) => {
      const found = findPlans(`${before}\n${block(JSON.stringify({ summary, steps }))}\n${after}`);
      expect(found).toHaveLength(1);
      const [written, read] = [
        [summary, ...steps],
        [found[0].value.summary, ...found[0].value.steps],
      ];
      const letters = (text) => text.replace(/[^\p{L}\p{N}\p{P}]/gu, "");
      expect(read.map(letters)).toEqual(written.map(letters));
      expect(read.join("")).not.toMatch(/\p{Cc}/u);
    }),
    runs(300),
  );
});

test("any jumble of sentinels and JSON gives a plan or a problem, never an exception", () => {
  const piece = fc.constantFrom(
    `\n${PLAN_OPENS}\n`,
    PLAN_ENDS,
    JSON_TEXT,
    FENCE,
    ...'{}[]":,\\/*\n x',
    '"summary"',
    '"steps"',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      for (const found of findPlans(pieces.join("")))
        expect(found.problem ?? found.value.summary).toMatch(/\w/);
    }),
    runs(1000),
  );
});
