import { expect, test, vi } from "vitest";
import { Hold } from "../../../../src/session/admission/hold.ts";

const OUTAGE = { verdict: "busy", reason: "the team master is away", isOutage: true };
const HELD = { verdict: "hold", conflicts: [] };

function timedOut({ onTestFinished }) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const display = { show: vi.fn(), wait: vi.fn(), clear: vi.fn() };
  const hold = new Hold("intent", display, 1000);
  hold.pauseAfter(OUTAGE);
  vi.advanceTimersByTime(1000);
  expect(() => hold.pauseAfter(OUTAGE)).toThrow("gave up after 1 s");
  hold.breakOff();
  return { hold, display };
}

test("a call that waited beside its plan does not begin the wait afresh when the plan's time is up", (context) => {
  const { hold } = timedOut(context);
  expect(() => hold.pauseAfter(OUTAGE)).toThrow("gave up after 1 s");
});

test("after an outage has outlasted the limit, a later hold is shown and has all its time", (context) => {
  const { hold, display } = timedOut(context);
  hold.end();
  expect(hold.pauseAfter(HELD)).toBe(1000);
  expect(display.show).toHaveBeenCalledOnce();
});
