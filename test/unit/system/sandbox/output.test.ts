import fc from "fast-check";
import { expect, test } from "vitest";
import { ScriptOutput } from "../../../../src/system/sandbox/output.ts";

function outputOf(...chunks) {
  const output = new ScriptOutput("0123abcd");
  for (const chunk of chunks) output.add(Buffer.from(chunk));
  return output;
}

test.each([
  ["colours", "\x1b[1;31mfailed\x1b[0m\n", "failed\n"],
  ["progress", "10%\r\x1b[K50%\r100%\r\ndone\r\n", "100%\ndone\n"],
  ["controls", "a\0b\x07\tc", "a b\tc"],
  ["invalid UTF-8", [0x61, 0xff, 0x62], "a\ufffdb"],
])("%s become plain text", (_, bytes, text) => expect(outputOf(bytes).text()).toBe(text));

test("the text and the status are the same however the bytes arrive", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "é", "😀", "\n", "\0", "0123") });
  const property = fc.property(texts, fc.nat(255), fc.integer({ min: 1, max: 20 }), (text, status, size) => {
    const bytes = Buffer.from(`${text}\u00000123abcd${String(status).padStart(3, "0")}late`);
    const starts = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) => index * size);
    const output = outputOf(...starts.map((start) => bytes.subarray(start, start + size)));
    expect([output.text(), output.status]).toEqual([text.replaceAll("\0", " "), status]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
