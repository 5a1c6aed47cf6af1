import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ArrivalOrder } from "../../../../src/master/plans/arrival-order.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** The first plan is still being read when the second, which has been, arrives. */
function overtake(first, second) {
  const order = new ArrivalOrder();
  const slow = {};
  const reading = new Promise((resolve, reject) => Object.assign(slow, { resolve, reject }));
  order.inTurn("first", [first], reading).catch(() => {});
  const passed = vi.fn();
  order.inTurn("second", [second], Promise.resolve()).then(passed);
  const hasPassedAfter = async (ms) => {
    await vi.advanceTimersByTimeAsync(ms);
    return passed.mock.calls.length > 0;
  };
  return { order, slow, hasPassedAfter };
}

const A = { changes: ["src/a.js"] };

test.each([A, { changes: ["./src/a.js#run"] }, { changes: ["src/"] }, { removes: ["src/a.js"] }])(
  "a plan waits until an earlier one with %j has joined the queue",
  async (first) => {
    const { order, slow, hasPassedAfter } = overtake(first, A);
    expect(await hasPassedAfter(60_000)).toBe(false);
    slow.resolve();
    expect(await hasPassedAfter(0)).toBe(false);
    order.leave("first");
    expect(await hasPassedAfter(0)).toBe(true);
  },
);

test.each([{ changes: ["src/b.js"] }, {}])(
  "a slow reading of %j stalls no other file's plan",
  async (first) => {
    expect(await overtake(first, A).hasPassedAfter(0)).toBe(true);
  },
);

test("a plan whose reading fails gives up its place", async () => {
  const { slow, hasPassedAfter } = overtake(A, A);
  slow.reject(new Error("unreadable"));
  expect(await hasPassedAfter(0)).toBe(true);
});

test("a plan whose session never asks again gives up its place", async () => {
  const { slow, hasPassedAfter } = overtake(A, A);
  slow.resolve();
  expect(await hasPassedAfter(3000)).toBe(true);
});
