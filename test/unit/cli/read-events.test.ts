import { expect, test } from "vitest";
import { SessionEvents } from "../../../src/cli/commands/read/events.ts";
import { RUNNING } from "../../../src/session/journal/steps.ts";

test("a wrapped agent's step is given once, when it has its result, though calls end in any order", () => {
  const events = new SessionEvents();
  const read = (state, ...steps) => {
    const turns = steps
      .map(([toolCmd, output], index) => ({ step: index + 1, toolCmd, output }))
      .slice(events.settled);
    const reading = { session: { kind: "wrap", state, doing: null }, turns, messages: [], evidence: [] };
    return events.take(reading).map(({ type, turn }) => `${type} ${turn.toolCmd}`);
  };
  expect(read("RUNNING", [null, ""])).toEqual([]);
  expect(read("RUNNING", ["slow", RUNNING], ["quick", "2"])).toEqual([
    "action slow",
    "action quick",
    "step quick",
  ]);
  expect(read("RUNNING", ["slow", "1"], ["quick", "2"], [null, ""])).toEqual(["step slow"]);
  expect(events.settled).toBe(2);
  expect(read("FAILED", ["slow", "1"], ["quick", "2"], [null, ""])).toEqual(["action null", "step null"]);
});
