import fc from "fast-check";
import { expect, test } from "vitest";
import { changesNothing, parsePlanJson, validatePlan } from "../../../src/intents/plan.ts";
import { runs } from "../../support/fuzzing.ts";

const withFields = (fields) => parsePlanJson(`{"summary": "Work", "steps": [], ${fields}}`);

test.each([
  [
    "changes",
    "change files file paths Changes chagnes files_to_modify changedFiles filePaths creates filesTouched",
  ],
  ["removes", "remove deletes REMOVES files-to-delete"],
  ["uses", "use reads depends_on"],
])("other names for %s are read", (list, keys) => {
  for (const key of keys.split(" "))
    expect(withFields(`"${key}": ["a.js"]`).value?.[list], key).toEqual(["a.js"]);
});

test.each([
  ['"files": ["a.js"], "changes": [], "creates": "b.js"', { changes: ["a.js", "b.js"] }],
  [
    '"files": [], "user": "ann", "edits": 3, "created": "2031-05-01", "link": "https://example.com/a.html"',
    {},
  ],
  ['"changes": ["a.js"], "context": ["b.js"]', { changes: ["a.js"] }],
])("%s is read", (fields, lists) => {
  expect(withFields(fields)).toEqual({ value: { summary: "Work", steps: [], ...lists } });
});

test.each([
  ['"scope": ["src/a.js"]', '"scope" is not read'],
  ['"files": {"src/a.js": "edit"}', '"files" is not read'],
  ['"changes": [" "]', "every entry is blank"],
  [String.raw`"changes": ["src\auth.js"]`, "no backslash"],
  [String.raw`"changes": ["src\util.js"]`, "no backslash"],
  [String.raw`"files": ["src\new.js"]`, String.raw`the backslash in "src\new.js"`],
  [String.raw`"steps": ["Rewrite src\test.js"]`, String.raw`the backslash in "Rewrite src\test.js"`],
  [String.raw`"changes": ["C:\\shop\\a.js"]`, "a Windows path"],
])("%s is refused with the cause", (fields, cause) => {
  expect(withFields(fields)).toEqual({ problem: expect.stringContaining(cause) });
});

test("a file that is listed under any one key is claimed, or the plan is refused", () => {
  const key = fc.oneof(fc.string(), fc.stringMatching(/^(files?|to|_|change|use|remove|[a-z]){1,4}$/));
  fc.assert(
    fc.property(key, (name) => {
      const { value, problem } = validatePlan({ summary: "Work", steps: [], [name]: ["src/a.js"] });
      expect(
        problem !== undefined || (JSON.stringify(value).includes("src/a.js") && !changesNothing(value)),
      ).toBe(true);
    }),
    runs(500),
  );
});
