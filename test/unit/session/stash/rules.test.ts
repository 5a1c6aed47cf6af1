import fc from "fast-check";
import { expect, test } from "vitest";
import { entriesMadeBy, findTrespass, standingOf } from "../../../../src/session/stash/rules.ts";
import { runs } from "../../../support/fuzzing.ts";

const AGENT = { session: "s", author: "", worktree: "/a", isPlain: false };
const COMMAND = { ...AGENT, session: "c", isPlain: true };

test.each([
  ["an agent's own, in its next worktree", AGENT, { ...AGENT, worktree: "/b" }, "own"],
  ["a subagent's in another worktree", { ...AGENT, author: "sub", worktree: "/b" }, AGENT, "other's"],
  ["another session's in the same checkout", { ...AGENT, session: "t" }, AGENT, "other's"],
  ["the user's, to an agent", undefined, AGENT, "other's"],
  ["the user's, to their plain command on that branch", undefined, COMMAND, "usable"],
  ["an earlier plain command's, to the next", COMMAND, { ...COMMAND, session: "d" }, "own"],
  ["an agent's, to a plain command", AGENT, COMMAND, "other's"],
])("an entry that is %s", (_whose, maker, taker, standing) => {
  expect(standingOf({ branch: "a" }, maker, taker, "a")).toBe(standing);
});

test("a call gets no entry that was made on another worktree's branch, nor more than it pushes", () => {
  const appeared = ["a", "a", "b"].map((branch, index) => ({ commit: `${index}`, branch }));
  expect(entriesMadeBy([{ kind: "push" }], appeared, "a", ["b"])).toEqual([appeared[1]]);
  expect(entriesMadeBy([{ kind: "push" }], appeared.slice(2), "a", ["b"])).toEqual([]);
});

test("steps pass exactly if running them would touch no entry of another's", () => {
  const step = fc.oneof(
    fc.record({ kind: fc.constant("push"), findsWork: fc.boolean() }),
    fc.record({ kind: fc.constantFrom("apply", "pop", "drop"), entry: fc.nat(3) }),
  );
  const standings = fc.array(fc.constantFrom("own", "other's"), { maxLength: 4 });
  const property = fc.property(standings, fc.array(step, { maxLength: 6 }), (stash, steps) => {
    const entries = stash.map((standing, position) => ({ standing, position, commit: `${position}` }));
    const stack = [...stash];
    const touched = steps.flatMap(({ kind, entry, findsWork }) => {
      if (findsWork) stack.unshift("own");
      return kind === "push" ? [] : kind === "apply" ? stack[entry] : stack.splice(entry, 1);
    });
    expect(findTrespass(steps, entries, (push) => push.findsWork) !== undefined).toBe(
      touched.includes("other's"),
    );
  });
  fc.assert(property, runs(1000));
});
