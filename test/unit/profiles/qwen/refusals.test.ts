import { expect, onTestFinished, test, vi } from "vitest";
import { Refusals } from "../../../../src/profiles/qwen/refusals.ts";

/** A call that is refused after 30 s. Returns why Qwen Code is stopped by 55 s, if it is. */
function stopsAfter({ before = () => {}, after = () => {}, isCancelled = false }) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const failures = [];
  const refusals = new Refusals(({ message }) => failures.push(message));
  const hook = { timestamp: Date.now() };
  vi.advanceTimersByTime(20);
  before(refusals, hook);
  refusals.watch(hook, () => isCancelled);
  vi.advanceTimersByTime(30_000);
  refusals.refused(hook, "id");
  after(refusals, hook);
  vi.advanceTimersByTime(25_000);
  return failures[0];
}

test.each([
  ["no hook follows", {}, "about to run"],
  [
    "only a subagent's hook follows",
    { after: (it, hook) => it.movedOn({ ...hook, agent_id: "a" }) },
    "about to run",
  ],
  ["the user is asked about it", { after: (it, hook) => it.userAsked(hook) }, "offered to run"],
  ["it has run", { after: (it) => it.callEnded("id", true) }, "ran a call"],
])("Qwen Code is stopped within its minute if a call is refused and %s", (_, scene, why) => {
  expect(stopsAfter(scene)).toContain(why);
});

test.each([
  ["its next hook comes", { after: (it, hook) => it.movedOn(hook) }],
  ["a read runs beside the call", { before: (it, hook) => it.allowed(hook) }],
  ["the call's subagent was cancelled", { isCancelled: true }],
  ["it has exited", { after: (it) => it.close() }],
])("it is left alone if %s", (_, scene) => {
  expect(stopsAfter(scene)).toBeUndefined();
});
