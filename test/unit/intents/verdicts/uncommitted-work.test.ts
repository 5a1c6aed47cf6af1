import { expect, test } from "vitest";
import { footprintOfEdit } from "../../../../src/intents/edit-footprint.ts";
import { includesWorkOf } from "../../../../src/intents/verdicts/uncommitted-work.ts";

const version = (letters) => ({ text: [...letters].join("\n"), definitions: [] });
const edit = (before, after) =>
  footprintOfEdit({ worktree: "/repo", path: "a" }, version(before), version(after));

// Each letter is a line. The other writes x or removes a, and the committer writes y.
test.each([
  ["its line is new", edit("abc", "xabc"), edit("xabc", "xabcy"), "abc", "xabcy", true],
  ["its line is committed", edit("abc", "xabc"), edit("xabc", "xabcy"), "xabc", "xabcy", false],
  ["its line is not staged", edit("abc", "xabc"), edit("xabc", "xabcy"), "abc", "abcy", false],
  ["its removal is new", edit("abc", "bc"), edit("bc", "bcy"), "abc", "bcy", true],
  ["its removal is committed", edit("abc", "bc"), edit("bc", "bcy"), "bc", "bcy", false],
  ["it alone wrote there, and last removed a line", edit("abc", "xabc"), undefined, "xabc", "xbc", true],
  ["it alone wrote there, and then the user did", edit("abc", "xabc"), undefined, "xabc", "xabcz", false],
])("whether a commit takes the other's work when %s", (_when, other, own, committed, next, takes) => {
  expect(includesWorkOf(other, own, { committed: version(committed), next: version(next) })).toBe(takes);
});
