import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { commitMessage } from "../../../../src/landing/queue/messages.ts";
import { search } from "../../../../src/landing/queue/rules/halving.ts";
import { groupParentsFirst, isSettled, nextBatch } from "../../../../src/landing/queue/rules/order.ts";
import {
  afterLandingOf,
  inPlaceOf,
  READY,
  withStanding,
} from "../../../../src/landing/queue/rules/standing.ts";
import { runs } from "../../../support/fuzzing.ts";

const TERMS = { baseBranch: "main", gates: [], sandbox: null, squash: false, push: false, keep: false };
const LANDED = { state: "landed", leftOut: [] };

const entry = (branch, standing = READY, terms = {}) => ({
  branch,
  tip: branch,
  standing,
  chores: [],
  terms: { ...TERMS, ...terms },
});
const waitingFor = (...parents) => ({ state: "waiting", parents });

/** Searches to the end. `passes` is asked about each tree, with the number of the trial. */
function searchAll(count, passes) {
  const trials = [];
  for (;;) {
    const found = search(count, trials);
    if (found.next !== "try") return { ...found, trials };
    trials.push({ steps: found.steps, passed: passes(found.steps, trials.length) });
  }
}

describe("halving", () => {
  test("a green batch takes one trial", () => {
    expect(searchAll(16, () => true)).toEqual({ next: "done", trials: [{ steps: 16, passed: true }] });
  });

  test("the first bad step is found in a few trials, and all before it have passed", () => {
    const batches = fc
      .integer({ min: 1, max: 200 })
      .chain((count) => fc.tuple(fc.constant(count), fc.nat(count - 1)));
    fc.assert(
      fc.property(batches, ([count, bad]) => {
        const { trials, ...found } = searchAll(count, (steps) => steps <= bad);
        expect(found).toEqual({ next: "suspect", step: bad });
        expect(trials.length).toBeLessThanOrEqual(Math.ceil(Math.log2(count)) + 2);
        if (bad > 0) expect(trials).toContainEqual({ steps: bad, passed: true });
      }),
      runs(300),
    );
  });

  test("one flaky failure, at any trial, blames nobody but the step that is bad", () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 40 }), fc.nat(40), fc.nat(8), (count, bad, flake) => {
        const { trials: _, ...found } = searchAll(count, (steps, trial) => steps <= bad && trial !== flake);
        expect(found).toEqual(bad < count ? { next: "suspect", step: bad } : { next: "done" });
      }),
      runs(500),
    );
  });
});

describe("the order", () => {
  test("is the queue's own, but for a parent that finished after its child", () => {
    const parents = new Map([["b", ["d"]]]);
    expect(groupParentsFirst(["a", "b", "c", "d"], parents)).toEqual([["a"], ["d"], ["b"], ["c"]]);
  });

  test("has every branch once, after its parents or together with those that have taken it in", () => {
    const names = [..."abcdefg"];
    const edges = fc.array(fc.tuple(fc.constantFrom(...names), fc.constantFrom(...names, "elsewhere")), {
      maxLength: 9,
    });
    fc.assert(
      fc.property(fc.shuffledSubarray(names, { minLength: names.length }), edges, (branches, pairs) => {
        const parents = new Map(
          names.map((name) => [name, pairs.flatMap(([child, parent]) => (child === name ? parent : []))]),
        );
        const reaches = (from, to, seen = []) =>
          from === to ||
          (parents.get(from) ?? []).some(
            (next) => !seen.includes(next) && reaches(next, to, [...seen, next]),
          );
        const groups = groupParentsFirst(branches, parents);
        const placeOf = (name) => groups.findIndex((group) => group.includes(name));
        expect(groups.flat().toSorted()).toEqual(names);
        for (const [child, parent] of pairs) {
          expect(placeOf(parent)).toBeLessThanOrEqual(placeOf(child));
          expect(placeOf(parent) === placeOf(child)).toBe(reaches(parent, child));
        }
      }),
      runs(300),
    );
  });

  test("a batch is the first ready entry's, and never mixes pushes or sandboxes", () => {
    const queued = [
      entry("child", waitingFor("absent"), { push: true }),
      entry("first"),
      entry("pushed", READY, { push: true }),
      entry("confined", READY, { sandbox: { mode: "read-only", network: false } }),
      entry("squashed", READY, { squash: true, gates: ["make"] }),
    ];
    expect(nextBatch(queued).map(({ branch }) => branch)).toEqual(["first", "squashed"]);
    expect(nextBatch(queued.slice(0, 1))).toEqual([]);
  });
});

describe("an entry", () => {
  test("that waits for a parent is settled only while that parent is not about to land", () => {
    const child = entry("child", waitingFor("parent", "other"));
    expect(isSettled(child, [child, entry("parent")])).toBe(false);
    expect(isSettled(child, [child, entry("unrelated")])).toBe(true);
    expect(afterLandingOf(child, ["parent"]).standing).toEqual(waitingFor("other"));
    expect(afterLandingOf(child, ["parent", "other"]).standing).toEqual(READY);
  });

  test("never comes back to the queue, and is undone only if it has landed", () => {
    const states = [
      READY,
      { state: "testing" },
      LANDED,
      ...["failed", "conflict", "red_base", "blocked", "undone"].map((state) => ({ state })),
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...states), { maxLength: 8 }), (standings) => {
        const { state } = standings.reduce(
          (now, standing) => withStanding(now, standing, 0),
          entry("a"),
        ).standing;
        const left = standings.findIndex((each) => !["waiting", "testing", "undone"].includes(each.state));
        const isUndone =
          standings[left] === LANDED && standings.slice(left).some((each) => each.state === "undone");
        if (left === -1) expect(["waiting", "testing"]).toContain(state);
        else expect(state).toBe(isUndone ? "undone" : standings[left].state);
      }),
      runs(300),
    );
  });

  test("is cleaned up after only if all of it has landed, and it is not to be kept", () => {
    const choresOf = (standing, terms) => withStanding(entry("a", READY, terms), standing, 0).chores;
    expect(choresOf(LANDED)).toEqual(["log", "clean up"]);
    expect(choresOf(LANDED, { keep: true })).toEqual(["log"]);
    expect(choresOf({ ...LANDED, leftOut: ["f"] })).toEqual(["log"]);
    expect(choresOf({ state: "failed" })).toEqual(["log"]);
  });

  test("that takes over from a killed command's keeps its place, its gates and its sandbox", () => {
    const sandbox = { mode: "workspace-write", network: true };
    const earlier = { ...entry("a", READY, { gates: ["make"], sandbox, keep: true }), finishedAt: 1 };
    expect(inPlaceOf(earlier, { ...entry("a", READY, { gates: ["lint"] }), finishedAt: 2 })).toMatchObject({
      finishedAt: 1,
      terms: { gates: ["make", "lint"], sandbox, keep: true },
    });
  });
});

test("a commit's message is the plan, with a long summary whole in its body", () => {
  const summary = "Word ".repeat(30).trim();
  expect(commitMessage([{ summary: "Add tax", steps: ["One", "Two"] }], "a")).toBe(
    "Add tax\n\n- One\n- Two\n",
  );
  expect(commitMessage([{ summary, steps: [] }], "a")).toBe(`${summary.slice(0, 99)}…\n\n${summary}\n`);
  expect(commitMessage([], "tax")).toBe("Commit the work on tax\n");
});
