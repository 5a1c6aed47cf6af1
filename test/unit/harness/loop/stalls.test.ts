import fc from "fast-check";
import { expect, test } from "vitest";
import { Stalls } from "../../../../src/harness/loop/stalls.ts";

/** Each letter is a command; a stall shows as a capital. */
function marked(commands, outputOf = (_index) => "same") {
  const stalls = new Stalls();
  return [...commands]
    .map((toolCmd, index) =>
      stalls.isRepeat({ toolCmd, toolStdin: null, output: outputOf(index) })
        ? toolCmd.toUpperCase()
        : toolCmd,
    )
    .join("");
}

test.each(["aAA", "abaBAB", "abcabCA", "abcdabcD", "abcdeabcde", "abacad", "aAbaAB"])(
  "stalls in %s",
  (expected) => {
    expect(marked(expected.toLowerCase())).toBe(expected);
  },
);

test("no sequence of commands is a stall while the output keeps changing", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[ab]{0,30}$/), (commands) => {
      expect(marked(commands, String)).toBe(commands);
    }),
    { seed: 5 },
  );
});
