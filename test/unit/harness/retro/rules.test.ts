import fc from "fast-check";
import { expect, test } from "vitest";
import { estimateTokens } from "../../../../src/core/tokens.ts";
import { readAnswer } from "../../../../src/harness/retro/answer.ts";
import { filterRules } from "../../../../src/harness/retro/rules.ts";

const [A, B] = ["Use `pnpm`, not npm.", "Check list[0] before reading it."];

test.each([
  `["${A}", "${B}"]`,
  `Sure! Here they are:\r\n\`\`\`json\r\n[\r\n "${A}",\r\n "${B}",\r\n]\r\n\`\`\`\r\nHope that helps.`,
  `Here are the rules: ["${A}", "${B}"] Enjoy.`,
  `{"analysis": "It went badly", "rules": [{"rule": "${A}", "why": "It failed"}, {"text": "${B}"}]}`,
  `{"rule1": "${A}", "rule2": "${B}"}`,
  `{"rule": "${A}"}\n{"rule": "${B}"}`,
  `['${A}', '${B}']`,
  `["${A}", "${B}", "Never run rm in`,
  `<think>\n- Perhaps ["this"]\n</think>\n- ${A}\n- ${B}`,
  `The agent struggled.\n\n1. **${A}**\n   - Why: it failed\n2) Check list[0]\n   before reading it.\n\nThat is all.`,
  `**Rule 1:** ${A}\nRule 2: "${B}"`,
  `## Rules\nI propose these:\n${A}\n\n${B}\nLet me know if you want more.`,
  `Analysis:\n- It ran ls without bash.\n- That failed.\n\n**Proposed rules:**\n- ${A}\n- ${B}`,
  `Two rules follow.\n\`\`\`\n${A}\n${B}\n\`\`\``,
])("both rules are found in %j", (reply) => {
  expect(readAnswer(reply)).toEqual([A, B]);
});

test.each([
  "[]",
  '{"rules": []}',
  "None.",
  "I could not find any rule worth adding.",
  "- none",
  '["NONE"]',
  "No new rules are needed.\nIt went well.",
  "```json\n[]\n```",
])("no rule is found in %j", (reply) => expect(readAnswer(reply)).toEqual([]));

test.each([
  'Set "files": ["dist"] in package.json.',
  'Set files: ["dist"] in package.json.',
  "No tabs in YAML.",
  "Return None when it is missing.",
])("%s is one rule", (rule) =>
  expect([rule, `- ${rule}`].map((reply) => readAnswer(reply))).toEqual([[rule], [rule]]),
);

test.each(["", "<think>Let me see", "Sorry, I cannot help.", '["Never run "make" here"]'])(
  "%j is no answer at all",
  (reply) => expect(readAnswer(reply)).toBeUndefined(),
);

test("part of a rule is never taken for one", () => {
  expect(readAnswer(`- ${A}\n- Delete the folder unl`, true)).toEqual([A]);
  expect(readAnswer(`["${A}", "Never run "make clean" here"]`)).toEqual([A]);
});

test.each([
  ["Run the tests before committing.", "run  test before commit!", true],
  ["Use pnpm", "Always using `PNPM`.", true],
  ["Don't edit dist/", "Never edit dist", true],
  ["Запускай тесты", "запускай  тесты.", true],
  ["Use pnpm", "Never use pnpm", false],
  ["Use npm, not pnpm", "Use pnpm, not npm", false],
  ["Run git commit", "Run git commit -a", false],
  ["Write it in C", "Write it in C++", false],
  ["Use Node 20", "Use Node 22", false],
  ["先运行测试", "先运行构建", false],
])("%s / %s: duplicates is %s", (one, other, isSame) => {
  expect(filterRules([other], [one]).rules).toEqual(isSame ? [] : [other]);
  expect(filterRules([one, other], []).rules).toEqual(isSame ? [one] : [one, other]);
});

test("a long rule is dropped whole, and takes no place from the others", () => {
  const long = "Run it again and again ".repeat(8).trim();
  expect(filterRules([long, A, "Old rule", B, "One more"], ["Old rule"])).toEqual({
    rules: [A, B],
    dropped: [
      { rule: long, reason: "too_long" },
      { rule: "Old rule", reason: "duplicate" },
      { rule: "One more", reason: "too_many" },
    ],
  });
});

test.each([
  ["## Be\n---\nbrief\u001b\u200b", "Be --- brief"],
  ["```\nBe brief", "Be brief"],
  ["<!-- Use <br> or `<hr>`", "\\<!-- Use \\<br> or `<hr>`"],
  ["--force is forbidden", "--force is forbidden"],
])("%j is kept as %j", (written, kept) => {
  expect(filterRules([written], []).rules).toEqual([kept]);
});

test("whatever the reply, the rules are within the limits, and pass a second time unchanged", () => {
  const scraps = [
    "\n",
    "- ",
    "1. ",
    "#",
    "```",
    "---",
    '["',
    '","',
    '"]',
    "{",
    "<a",
    "`",
    " ",
    "Use it",
    "\0",
    "\u2028",
  ];
  const replies = fc.array(fc.oneof(fc.constantFrom(...scraps), fc.string({ unit: "grapheme" })), {
    maxLength: 30,
  });
  const property = fc.property(replies, (parts) => {
    const { rules } = filterRules(readAnswer(parts.join("")) ?? [], []);
    expect(rules.length).toBeLessThanOrEqual(2);
    for (const rule of rules) {
      expect(estimateTokens(rule)).toBeLessThanOrEqual(30);
      expect(rule).not.toMatch(/[\p{Cc}\u2028]|^(?:```|---|#+ )/u);
    }
    expect(filterRules(rules, []).rules).toEqual(rules);
  });
  fc.assert(property, { seed: 6, numRuns: 1000 });
});
