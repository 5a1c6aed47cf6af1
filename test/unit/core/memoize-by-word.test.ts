import { expect, test } from "vitest";
import { memoizeByWord } from "../../../src/core/memoize-by-word.ts";

test("a word is worked out once, until there are too many, and a long text every time", () => {
  const asked = [];
  const lengthOf = memoizeByWord(2, (word) => asked.push(word) && word.length);
  const long = "x".repeat(100);
  const words = ["a", "b\ud800", "a", "b\ud800", "ccc", "a", long, long];
  expect(words.map((word) => lengthOf(word))).toEqual(words.map(({ length }) => length));
  expect(asked).toEqual(["a", "b\ud800", "ccc", "a", long, long]);
});
