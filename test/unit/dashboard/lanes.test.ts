import fc from "fast-check";
import { expect, test } from "vitest";
import { ticksBetween } from "../../../src/dashboard/page/views/ticks.ts";
import { lanesOf } from "../../../src/dashboard/topics/lanes.ts";
import { logEntrySchema } from "../../../src/intents/log/entry.ts";

/** Entries of one intent, a millisecond apart, each written `event:state`. */
const logOf = (written) =>
  written.split(" ").map((entry, at) => {
    const [event, state] = entry.split(":");
    return { intent: "a", event, state, at, message: "Plan", who: "ci" };
  });
const drawn = ({ spans }) => spans.map(({ state, from, to }) => `${state} ${from}-${to ?? ""}`).join(", ");

test.each([
  ["submit:pending hold:held hold:held continue:active close:closed", "held 1-3, active 3-4"],
  [
    "submit:pending continue:active submit:pending hold:held cancel:active",
    "active 1-3, held 3-4, active 4-",
  ],
  ["continue:active idle:active verify:active resume:active", "active 0-1, idle 1-3, active 3-"],
  [
    "continue:active close:unmerged merge:merged submit:pending continue:active",
    "active 0-1, unmerged 1-2, active 4-",
  ],
  ["submit:pending refuse:abandoned", ""],
])("%s is drawn as %s", (written, spans) => {
  expect(lanesOf(logOf(written), []).map(drawn)).toEqual([spans]);
});

test("whatever the log and its clock, spans never overlap or run backwards", () => {
  const entry = fc.record({
    intent: fc.constantFrom("a", "b"),
    event: fc.constantFrom(...logEntrySchema.shape.event.options),
    state: fc.constantFrom("pending", "active", "held", "unmerged", "closed"),
    at: fc.nat(50),
  });
  const property = fc.property(fc.array(entry, { maxLength: 30 }), (log) => {
    for (const { spans } of lanesOf(log, [])) {
      const times = spans.flatMap(({ from, to }) => [from, to ?? Number.MAX_VALUE]);
      expect(times).toEqual(times.toSorted((a, b) => a - b));
    }
  });
  fc.assert(property, { seed: 1 });
});

test("any range from a second to years gets a few ticks, all within it", () => {
  const property = fc.property(
    fc.integer({ min: 0, max: 2e12 }),
    fc.double({ min: 3, max: 11, noNaN: true }),
    (start, power) => {
      const end = start + Math.round(10 ** power);
      const ticks = ticksBetween(start, end);
      expect(ticks.length).toBeGreaterThan(0);
      expect(ticks.length).toBeLessThan(8);
      expect(ticks.filter(({ at }) => at < start || at >= end)).toEqual([]);
    },
  );
  fc.assert(property, { seed: 1 });
});
