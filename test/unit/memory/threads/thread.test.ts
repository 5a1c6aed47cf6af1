import fc from "fast-check";
import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { TetherError } from "../../../../src/core/errors.ts";
import { estimateTokens } from "../../../../src/core/tokens.ts";
import { threadLessons, threadNotes } from "../../../../src/memory/threads/notes.ts";
import { complete, dormantIfOver, drop, resume } from "../../../../src/memory/threads/states.ts";
import { verify, withStep } from "../../../../src/memory/threads/steps.ts";
import {
  dormantIfEmpty,
  unresolvedFailures,
  withCheckpoint,
  withDecision,
  withFailure,
  withFiles,
  withHandoff,
  withRequirement,
} from "../../../../src/memory/threads/thread.ts";
import { threadSchema } from "../../../../src/memory/threads/thread-schema.ts";
import { aThread, by, checked, HERE, planned } from "../../../support/threads.ts";

const DAY = 24 * 3600_000;
const stepsOf = ({ steps }) => steps.map(({ id, state, text }) => `${id} ${state} ${text}`);

test("a new plan keeps verified steps and the user's, supersedes the rest, and is a decision", () => {
  const first = withStep(planned(aThread(), ["Add a TTL", "Use a timer", "Test it"]), "Tell ops", true);
  const begun = verify(checked(first, "passed"), [1], "t", 1);
  const amended = planned(begun, ["Sweep on read", "test it."], { summary: "Expire lazily" });
  expect(stepsOf(amended)).toEqual([
    "1 verified Add a TTL",
    "5 open Sweep on read",
    "3 open Test it",
    "4 open Tell ops",
    "2 superseded Use a timer",
  ]);
  expect(amended.objective).toBe("Expire sessions");
  expect(amended.decisions).toMatchObject([
    { text: 'The plan changed from "Expire sessions" to "Expire lazily"' },
  ]);
  expect(() => verify(amended, [2], "t", 1)).toThrow(/a later plan dropped it/);
  expect(stepsOf(planned(amended, ["Use a timer"]))).toContain("2 open Use a timer");
});

test("a plan that changes nothing, or has no steps, leaves the steps alone", () => {
  const thread = planned(aThread(), ["Add a TTL"]);
  expect(planned(thread, ["Run the tests"], { summary: "Check", changes: [] })).toEqual(thread);
  expect(planned(thread, [])).toEqual(thread);
});

test("a gate has one failure, with the end of its output, until it passes", () => {
  const failing = checked(checked(aThread(), "failed"), "failed", {
    output: `${"ok\n".repeat(9000)}2 \x1bfailed\n`,
  });
  expect(failing.failures).toMatchObject([
    { text: expect.stringMatching(/^`npm test` exited 1: ….{380,400}2 failed$/) },
  ]);
  expect(unresolvedFailures(checked(failing, "broken"))).toHaveLength(1);
  expect(unresolvedFailures(checked(failing, "passed", { command: "true" }))).toHaveLength(1);
  expect(checked(failing, "passed").failures).toMatchObject([{ resolvedAt: 1 }]);
  expect(checked(aThread(), "broken").failures).toEqual([]);
});

test("a secret is removed before its text is cut", () => {
  const key = `ghp_${"aB3dE5gH7jK9".repeat(3)}`;
  const thread = checked(withDecision(aThread(), `${"word ".repeat(95)}${key}`, by()), "failed", {
    output: `${key} ${"word ".repeat(76)}`,
  });
  expect(JSON.stringify(thread)).not.toContain("aB3dE5");
});

test.each([
  ["there is none", aThread(), "t", /no check has passed/],
  ["it is of other files", checked(aThread(), "passed"), "changed", /no check has passed/],
  ["it could not run", checked(aThread(), "broken"), "t", /no check has passed/],
  ["the files cannot be read", checked(aThread(), "passed", { tree: null }), null, /cannot be read/],
  ["it has failed since", checked(checked(aThread(), "passed"), "failed"), "t", /`npm test` failed/],
  [
    "another gate fails",
    checked(checked(aThread(), "failed"), "passed", { command: "true" }),
    "t",
    /`npm test` failed/,
  ],
])("evidence verifies nothing if %s", (_, thread, tree, message) => {
  expect(() => verify(thread, "all", tree, 1)).toThrow(message);
});

test("a thread with no required step is verified as a whole, and again after a new plan", () => {
  const thread = checked(withStep(aThread(), "Polish", false), "passed");
  expect(() => complete(verify(thread, [1], "t", 1), 1)).toThrow(/the objective: Expire sessions/);
  const verified = verify(thread, "all", "t", 1);
  expect(complete(verified, 1).state).toBe("completed");
  expect(() => complete(planned(verified, []), 1)).toThrow(/the objective/);
});

const work = (state, changedFiles = true, at = 10) => ({ state, changedFiles, at });
test.each([
  ["merged", {}, [work("merged")], "its work landed"],
  ["done on the base branch", {}, [work("closed")], "its work landed"],
  ["abandoned", {}, [work("abandoned")], "its work was abandoned"],
  ["merged after it was resumed", { resumedAt: 5 }, [work("merged")], "its work landed"],
  ["merged before it was resumed", { resumedAt: 20 }, [work("merged"), work("closed", false, 30)], undefined],
  ["partly merged", {}, [work("merged"), work("unmerged")], undefined],
  ["going on", {}, [work("merged"), work("held")], undefined],
  ["not begun", {}, [work("closed", false)], undefined],
  ["on the base branch with a gate failing", checked(aThread(), "failed"), [work("closed")], undefined],
])("a thread whose work is %s", (_, fields, intents, reason) => {
  const { state, transitions } = dormantIfOver(aThread(fields), intents, Date.now());
  expect([state, transitions[1]?.reason]).toEqual([reason ? "dormant" : "active", reason]);
});

test("7 idle days make a thread dormant, and a plan wakes it", () => {
  const thread = aThread({ updatedAt: 0 });
  expect(dormantIfOver(thread, [], 7 * DAY - 1)).toBe(thread);
  const woken = planned(dormantIfOver(thread, [], 7 * DAY), []);
  expect(woken.transitions.map(({ reason }) => reason)).toEqual([
    "work began",
    "it was idle for 7 days",
    "a plan took it up",
  ]);
});

test("work that changed nothing and failed nothing goes dormant, unless the user has a hand in it", () => {
  const thread = withHandoff(planned(aThread(), ["Look"]), "It is fine.", by());
  expect(dormantIfEmpty(thread, 1).state).toBe("dormant");
  const kept = [
    withFiles(thread, ["a"]),
    checked(thread, "failed"),
    withStep(thread, "Fix", true),
    resume(thread, HERE, 1),
  ];
  for (const each of kept) expect(dormantIfEmpty(each, 1)).toBe(each);
});

const text = fc.oneof(fc.constantFrom("a", "b", "c", "A."), fc.string({ unit: "binary", minLength: 1 }));
const tree = fc.constantFrom("t", "u");
const action = fc.oneof(
  fc.tuple(fc.array(text, { maxLength: 4 }), text).map(
    ([steps, summary]) =>
      (t) =>
        planned(t, steps, { summary }),
  ),
  fc.tuple(text, fc.boolean()).map(
    ([step, required]) =>
      (t) =>
        withStep(t, step, required),
  ),
  fc.tuple(fc.constantFrom("passed", "passed", "failed", "broken"), fc.constantFrom("x", "y"), tree).map(
    ([outcome, command, tree]) =>
      (t) =>
        checked(t, outcome, { command, tree }),
  ),
  fc
    .tuple(fc.constantFrom("all", [1], [2, 3]), tree)
    .map(([which, tree]) => Object.assign((t) => verify(t, which, tree, 1), { verifiesOn: tree })),
  fc.constant((t) => complete(t, 1)),
  fc.constantFrom(
    (t) => drop(t, 1),
    (t) => resume(t, HERE, 1),
    (t) => dormantIfEmpty(t, 1),
    (t) => dormantIfOver(t, [work("merged")], 1),
  ),
);

test("whatever happens, only evidence and the user's word verify, and nothing unverified completes", () => {
  let completions = 0;
  const verifiedIn = ({ steps }) => steps.filter(({ state }) => state === "verified").map(({ id }) => id);
  const property = fc.property(fc.array(action, { maxLength: 40, size: "max" }), (actions) => {
    let thread = aThread();
    for (const act of actions) {
      const before = thread;
      try {
        thread = threadSchema.parse(act(before));
      } catch (error) {
        if (error instanceof TetherError) continue;
        throw error;
      }
      const ids = thread.steps.map(({ id }) => id);
      expect(new Set(ids).size).toBe(ids.length);
      expect(ids).toEqual(
        expect.arrayContaining(before.steps.filter(({ origin }) => origin === "user").map(({ id }) => id)),
      );
      expect(verifiedIn(thread)).toEqual(expect.arrayContaining(verifiedIn(before)));
      if (
        verifiedIn(thread).length > verifiedIn(before).length ||
        (thread.verification && !before.verification)
      ) {
        const outcomes = before.evidence
          .filter(({ tree }) => tree === act.verifiesOn)
          .map(({ outcome }) => outcome);
        expect([outcomes.includes("passed"), outcomes.includes("failed")]).toEqual([true, false]);
      }
      expect(thread.transitions.at(-1).to).toBe(thread.state);
      if (thread.state !== "completed" || before.state === "completed") continue;
      completions++;
      expect(thread.steps.filter(({ required, state }) => required && state === "open")).toEqual([]);
      expect(verifiedIn(thread).length > 0 || thread.verification !== null).toBe(true);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
  expect(completions).toBeGreaterThan(10);
});

function overgrown(rounds) {
  let thread = aThread();
  for (let round = 0; round < rounds; round++) {
    const words = `Item ${round} ${"of the work ".repeat(60)}`;
    thread = planned(thread, [`First ${words}`, `Second ${words}`], { summary: words });
    for (const add of [withRequirement, withFailure, withHandoff]) thread = add(thread, words, by(round));
    thread = withCheckpoint(
      withFiles(thread, [`a${round}`, `b${round}`]),
      { note: words, commit: null, tree: null },
      by(),
    );
    thread = checked(resume(drop(thread, 1), HERE, 1), "failed", {
      command: `gate ${round}`,
      output: `${words} the cause`,
    });
  }
  return thread;
}

test("what the user noted outlasts any number of sessions' entries", () => {
  const noted = (thread, text, author) =>
    withCheckpoint(
      [withDecision, withFailure, withHandoff].reduce((soFar, add) => add(soFar, text, author), thread),
      { note: text, commit: null, tree: null },
      author,
    );
  let thread = noted(aThread(), "Keep times in UTC", { now: 1 });
  for (let round = 0; round < 40; round++) thread = noted(thread, `Item ${round}`, by());
  for (const entries of [thread.decisions, thread.failures, thread.handoffs, thread.checkpoints])
    expect([entries.length, entries[0].text]).toEqual([31, "Keep times in UTC"]);
});

test("every list that sessions add to is bounded", () => {
  const lengths = (thread) => Object.values(thread).map((value) => (Array.isArray(value) ? value.length : 0));
  expect(lengths(overgrown(130))).toEqual(lengths(overgrown(110)));
});

test("notes keep within any budget, and a small one goes to the objective, the failure and the steps", () => {
  const thread = overgrown(40);
  for (const tokens of [0, 10, 30, 80, 200, 700, 1500]) {
    const notes = threadNotes(thread, { tokens });
    expect(Math.max(estimateTokens(notes), countTokens(notes))).toBeLessThanOrEqual(tokens);
  }
  expect(threadNotes(thread, { tokens: 200 })).toMatch(
    /Expire sessions.*- First Item 39.*- `gate 39` exited 1.*the cause$/ms,
  );
  expect(countTokens(threadLessons(thread, () => true).join("\n"))).toBeLessThan(330);
  expect(threadLessons(drop(thread, 1), () => true)).toEqual([]);
});

test("the lessons of a session's work are its own and the user's, not those of whoever took the thread over", () => {
  let thread = withDecision(planned(aThread(), []), "Keep the cookie", by());
  thread = withDecision(thread, "Use Redis", { now: 2 });
  const successor = { sessionId: "later", now: 3 };
  thread = withFailure(withDecision(thread, "Drop the cookie", successor), "No port", successor);
  expect(threadLessons(thread, (session) => session === "s")).toEqual([
    "Decided in their work: Keep the cookie",
    "Decided in their work: Use Redis",
  ]);
});

test("notes say what is left without claiming that it is undone", () => {
  let thread = verify(checked(planned(aThread(), ["Add a TTL", "Sweep\nthem"]), "passed"), [1], "t", 1);
  thread = withFiles(
    checked(withRequirement(thread, "No new dependency"), "failed", { output: "1 failed" }),
    ["a.js", "b.js"],
  );
  thread = withHandoff(withHandoff(thread, "Mind the clock", { now: 1 }), "Half done.", by(2));
  expect(threadNotes(thread, { tokens: 500, missingFiles: ["b.js"] })).toBe(
    `Earlier work here had this objective: Expire sessions
Requirements:
- No new dependency
Steps not yet verified, some of which may be done:
- Sweep them
Steps that the user has verified:
- Add a TTL
Failures not known to be fixed:
- \`npm test\` exited 1: 1 failed
The last words left on it:
- From the user: Mind the clock
- From an agent: Half done.
Files that it changed:
- a.js
Files that it changed, which are not here now:
- b.js`,
  );
});
