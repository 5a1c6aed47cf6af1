import fc from "fast-check";
import { expect, test } from "vitest";
import { insertionOf, statementsIn } from "../../../../src/harness/retro/learned-rules.ts";

function adding(markdown, ...rules) {
  const { at, text } = insertionOf(markdown, rules);
  return markdown.slice(0, at) + text + markdown.slice(at);
}

const NEW = "\n## Learned Rules\n\n- New\n";

test.each([
  ["no section", "Do it.\n", `Do it.\n${NEW}`],
  ["no final newline", "Do it.", `Do it.\n${NEW}`.trimEnd()],
  ["a blank last line", "Do it.\n\n", `Do it.\n${NEW}`],
  ["only front matter", "---\nname: a\n---\n", `---\nname: a\n---${NEW}`],
  ["an empty section", "\uFEFF## Learned Rules\r\n", "\uFEFF## Learned Rules\r\n\r\n- New\r\n"],
  [
    "a section after it",
    "## Learned rules\n* Old\n\n---\n\n# End\n",
    "## Learned rules\n* Old\n* New\n\n---\n\n# End\n",
  ],
  [
    "an underlined heading after it",
    "## Learned Rules\n- Old\n\nEnd\n---\nx",
    "## Learned Rules\n- Old\n- New\n\nEnd\n---\nx",
  ],
  [
    "a fence in it",
    "## Learned Rules\n```\n# x\n```\n# End",
    "## Learned Rules\n```\n# x\n```\n\n- New\n# End",
  ],
  ["an open fence", "```\ncode\n", `\`\`\`\ncode\n\`\`\`\n${NEW}`],
])("a rule is added to a file with %s", (_, before, after) => {
  expect(adding(before, "New")).toBe(after);
});

test.each([
  "````md\n```\n## Learned Rules\n```\n````\n",
  "~~~\n## Learned Rules\n~~~\n",
  "\uFEFF---\n## Learned Rules\nname: a\n---\nDo it.\n",
  "<!--\n## Learned Rules\n-->\n",
  "    ## Learned Rules\n",
])("%j has no section yet", (before) => {
  expect(adding(before, "New")).toBe(before + NEW);
});

test("the instructions' own sentences count as rules, even when wrapped", () => {
  expect(statementsIn("Be brief. Run the\ntests first.\n")).toContain("Run the tests first.");
});

test("rules are one insertion, can be read back, and later ones follow them directly", () => {
  const lines = [
    "",
    " ",
    "---",
    "===",
    "```",
    "~~~",
    "<!--",
    "-->",
    "## Learned Rules",
    "# End",
    "- Old",
    "Té😀",
  ];
  const line = fc.tuple(fc.constantFrom(...lines), fc.constantFrom("\n", "\n", "\r\n", "\r", ""));
  const heads = fc.constantFrom("Go\n", "\uFEFFGo\r\n", "---\nname: a\n---\n");
  const property = fc.property(heads, fc.array(line, { maxLength: 12 }), (head, body) => {
    const before = head + body.flat().join("");
    const { at, text } = insertionOf(before, ["First"]);
    const once = adding(before, "First");
    expect(once.slice(0, at) + once.slice(at + text.length)).toBe(before);
    expect(before.slice(at)).toMatch(/^(?:$|[\r\n])/);
    expect(before.slice(at - 1, at + 1)).not.toBe("\r\n");
    expect(once.startsWith(head.trimEnd())).toBe(true);
    expect(statementsIn(once)).toContain("First");
    expect(adding(once, "Second")).toBe(adding(before, "First", "Second"));
  });
  fc.assert(property, { seed: 6, numRuns: 2000 });
});
