import { expect, test } from "vitest";
import { replaceExactly, textEdit } from "../../../../src/profiles/kit/text-edits.ts";

test.each([
  ["a b", "a", false, "$& b"],
  ["\ufeffa b", "a", false, "\ufeff$& b"],
  ["a a", "a", true, "$& $&"],
  ["a a", "a", false, "unknown"],
  ["a  b", "a b", false, "unknown"],
  ["ab", "", true, "unknown"],
  [Buffer.from([0x61, 0xff]), "a", false, "unknown"],
])("in %j, replacing %j (all: %s) gives %j", (before, sought, all, after) => {
  const edit = textEdit("/a", (text) => replaceExactly(text, sought, "$&", all));
  expect(String(edit.apply(Buffer.from(before)))).toBe(after);
});
