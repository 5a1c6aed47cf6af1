import fc from "fast-check";
import { expect, test } from "vitest";
import { AbridgedJson } from "../../../src/core/abridged-json.ts";
import { cutMiddle, lengthBeforeCuts } from "../../../src/core/text.ts";
import { runs } from "../../support/fuzzing.ts";

const sliceBytes = fc.integer({ min: 1, max: 24 });

function outcomeOf(parse) {
  try {
    return { value: parse() };
  } catch {
    return "refused";
  }
}

function inSlices(text, size, endBytes = undefined) {
  const [bytes, json] = [Buffer.from(text), new AbridgedJson(endBytes)];
  for (let start = 0; start < bytes.length; start += size) json.add(bytes.subarray(start, start + size));
  return json;
}

function expectSameAsWhole(text, size) {
  expect(outcomeOf(() => inSlices(text, size).parse())).toEqual(
    outcomeOf(() => JSON.parse(Buffer.from(text).toString())),
  );
}

test("any short JSON reads as it does whole, wherever it is cut", () => {
  const json = fc.json({ stringUnit: "binary", maxDepth: 2 });
  fc.assert(fc.property(json, sliceBytes, expectSameAsWhole), runs(300));
});

test("escapes and damage are taken or refused as they are whole", () => {
  const pieces = [
    '"',
    "\\",
    "\\\\",
    '\\"',
    "\\u",
    "\\ud83d",
    "\\ude00",
    "00e9",
    "é",
    "😀",
    "\n",
    '","',
    "text",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((some) => `["${some.join("")}"]`);
  fc.assert(fc.property(text, sliceBytes, expectSameAsWhole), runs(300));
});

test("long strings keep their ends and say how much is missing, and all else is as it was", () => {
  const unit = fc.constantFrom('"', "\\", "\n", "\x01", "u", "é", "😀", "text");
  const texts = fc.array(fc.string({ unit, maxLength: 300, size: "max" }), { maxLength: 3 });
  const check = (strings, size) => {
    const numbers = [...Array(100).keys()];
    const read = inSlices(JSON.stringify({ strings, numbers }), size, 40).parse();
    expect(read).toEqual({ strings: strings.map(() => expect.any(String)), numbers });
    for (const [index, whole] of strings.entries()) {
      const kept = read.strings[index];
      expect([kept.slice(0, 6), kept.slice(-6)]).toEqual([whole.slice(0, 6), whole.slice(-6)]);
      expect(kept.length).toBeLessThan(220);
      // A character at either edge of the gap may have been cut in two.
      expect(Math.abs(lengthBeforeCuts(kept) - whole.length)).toBeLessThanOrEqual(3);
    }
  };
  fc.assert(fc.property(texts, sliceBytes, check), runs(300));
});

test("a huge string cuts down as the whole one would, and is never held whole", () => {
  const output = Array.from({ length: 100_000 }, (_, line) => `"line" ${line}\n`).join("");
  const json = inSlices(JSON.stringify({ output }), 1000, 5000);
  expect(json.size).toBeLessThan(15_000);
  expect(cutMiddle(json.parse().output, 4000)).toBe(cutMiddle(output, 4000));
});

test("JSON that is too deep is refused", () => {
  const nested = (depth) => inSlices("[".repeat(depth) + "]".repeat(depth), 50);
  expect(nested(200).parse()).toHaveLength(1);
  expect(() => nested(201).parse()).toThrow("nested too deeply");
});
