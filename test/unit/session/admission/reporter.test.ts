import { expect, test } from "vitest";
import { Reporter } from "../../../../src/session/admission/reporter.ts";

test("every report that waited for an absent master reaches the next, in order", async () => {
  const received = [];
  let isAway = true;
  const request = async (_operation, { number }) => {
    if (isAway) throw new Error("the master is away");
    received.push(number);
    return { alerts: [], losses: [] };
  };
  const reporter = new Reporter("i", { master: { onPush() {}, request }, log: { warn() {} } });
  const numbers = Array.from({ length: 50 }, (_, number) => number);
  for (const number of numbers) {
    reporter.keep({ number }, () => {});
    reporter.deliverWrites();
    await reporter.done;
  }
  isAway = false;
  reporter.deliverWrites();
  await reporter.done;
  expect(received).toEqual(numbers);
});
