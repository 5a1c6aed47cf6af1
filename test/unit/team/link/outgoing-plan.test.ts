import fc from "fast-check";
import { expect, test } from "vitest";
import { changesNothing, planSchema } from "../../../../src/intents/plan.ts";
import { withoutCode } from "../../../../src/team/link/outgoing-plan.ts";

const outgoing = (plan) => withoutCode(planSchema.parse({ summary: "Fix it", steps: [], ...plan }));
const LONG = "x".repeat(81);

test.each([
  [["Add\n```js\nlet a = 1;\n```\nto the top"], ["Add [code] to the top"]],
  [["Add ~~~ a ``` b ~~~, then ```c```."], ["Add [code], then [code]."]],
  [["Write ````md ``` a ``` b ```` there"], ["Write [code] there"]],
  [['Add ```js split("```"); secret() ``` there'], ["Add [code] there"]],
  [
    ["Add ```js", "let a = 1;", "``` and test", "Ship"],
    ["Add [code]", "and test", "Ship"],
  ],
  [
    ["Add this:\n\n    let a = 1;\n    b();", "Ship"],
    ["Add this: [code]", "Ship"],
  ],
  [["Do\n    - this\n    2. that"], ["Do     - this     2. that"]],
  [["Add ```js let a", "let b"], ["Add [code]"]],
  [[`Call \`signIn()\` with \`${LONG}\``], ["Call `signIn()` with [code]"]],
  [[`Use \`\`a \` ${LONG}\`\``], ["Use [code]"]],
  [[`From \`a\` ${LONG} to \`b\`, ~~not~~ ~/c`], [`From \`a\` ${LONG} to \`b\`, ~~not~~ ~/c`]],
  [[`\`${LONG.slice(1)}\``], [`\`${LONG.slice(1)}\``]],
])("the steps %j leave as %j", (steps, expected) => expect(outgoing({ steps }).steps).toEqual(expected));

test("a summary that is all code still says something", () => {
  expect(outgoing({ summary: "```\nlet a\n```" })).toEqual({ summary: "[code]", steps: [] });
});

test("paths and symbols stay, and code among them goes", () => {
  const targets = [
    "app/(shop)/[id]/page.tsx#Page",
    "src/{a,b}.ts",
    "docs/Read me (old).md",
    "data/year=2024/*.csv",
    "src/money.cc#Money::operator==",
    "src/auth.ts#signIn(user, password)",
    "{{ project }}/setup.py",
  ];
  const code = [
    "const a = 1",
    "a();",
    "function f() { return 1 }",
    "x => x",
    'log("a")',
    "def f(a): pass",
    "```a",
  ];
  expect(outgoing({ uses: [...code, ...targets] }).uses).toEqual(targets);
});

test("dropping code never makes a plan one that changes nothing", () => {
  expect(outgoing({ changes: ["a = 1"] })).toEqual({ summary: "Fix it", steps: [] });
  expect(outgoing({ changes: [], removes: ["a = 1"] })).toEqual({ summary: "Fix it", steps: [] });
  expect(outgoing({ changes: [] }).changes).toEqual([]);
});

test("what leaves is a valid plan with no fence, and a second pass changes nothing", () => {
  const text = fc.string({ unit: fc.constantFrom("`", "``", "```", "~", "~~~", " ", "\n", "a", ";", LONG) });
  const list = fc.option(fc.array(text, { maxLength: 2 }), { nil: undefined });
  const plans = fc.record({
    summary: text.map((each) => `${each}a`),
    steps: fc.array(text),
    changes: list,
    removes: list,
  });
  fc.assert(
    fc.property(plans, (written) => {
      const plan = planSchema.parse(written);
      const sent = withoutCode(plan);
      expect(planSchema.parse(sent)).toEqual(sent);
      expect(withoutCode(sent)).toEqual(sent);
      expect(JSON.stringify(sent)).not.toMatch(/```|~~~/);
      expect(changesNothing(sent)).toBe(changesNothing(plan));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
