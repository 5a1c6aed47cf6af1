import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { awaitLastReport } from "../../../src/session/admission/reporter.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a last report is waited for while the master is at work on it, and not once it falls silent", async () => {
  const master = { busyAnswers: 0 };
  const gaveUp = vi.fn();
  awaitLastReport(new Promise(() => {}), master).then(gaveUp);
  for (; master.busyAnswers < 60; master.busyAnswers++) await vi.advanceTimersByTimeAsync(1000);
  expect(gaveUp).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(10_000);
  expect(gaveUp).toHaveBeenCalled();
});
