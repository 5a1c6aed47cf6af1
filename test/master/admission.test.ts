import { expect, test } from "vitest";
import { goIdle, stopWaiting, withdrawCall } from "../../src/master/endings.ts";
import { allow, cancelHold, replan } from "../../src/master/overrides.ts";
import { team } from "../support/team.ts";

test("a request is granted whole or not at all, and nobody passes an earlier one that it collides with", () => {
  const { want, end, active, symbolsOf } = team();
  want("A", "x");
  want("B", "xy");
  expect(symbolsOf("B")).toBe("");
  expect(want("C", "y")).toMatchObject({ verdict: "hold", conflicts: [{ intent: "B", activity: "queued" }] });
  expect(want("D", "z").verdict).toBe("continue");
  end("A");
  expect(active()).toBe("BD");
});

test("an amendment goes ahead of a newcomer, and keeps what it has while it waits", () => {
  const { want, end, active, symbolsOf } = team();
  want("A", "x");
  want("B", "y");
  want("C", "x");
  expect(want("B", "xy").verdict).toBe("hold");
  expect(symbolsOf("B")).toBe("y");
  end("A");
  expect(active()).toBe("B");
});

test("the amendment that would close a cycle is refused, and its intent stays as it was", () => {
  const { want, active, symbolsOf } = team();
  for (const [id, symbol] of ["Ax", "By", "Cz", "Ay", "Bz"]) want(id, symbol);
  expect(want("C", "x")).toMatchObject({
    verdict: "refuse",
    cause: "deadlock",
    conflicts: [{ intent: "A" }],
  });
  expect([active(), symbolsOf("C")]).toEqual(["C", "z"]);
});

test("an amendment does not queue behind one that is waiting for it", () => {
  const { want } = team();
  want("A", "x");
  want("B", "y");
  want("A", "xyz");
  expect(want("B", "yz").verdict).toBe("continue");
});

test("a nested command's wait counts as its session's", () => {
  const { want } = team();
  want("A", "x");
  want("B", "y");
  want("B", "xy");
  expect(want("N", "x", { session: "A" }).verdict).toBe("continue");
  expect(want("M", "y", { session: "A" })).toMatchObject({ cause: "deadlock" });
});

test("a new plan replaces the claims before any change, and adds to them after one", () => {
  const { change, want, symbolsOf } = team();
  want("A", "x");
  want("A", "y");
  expect(symbolsOf("A")).toBe("y");
  change("A");
  want("A", "z");
  expect(symbolsOf("A")).toBe("yz");
});

test("asking again about a cancelled amendment is a new request, never a continue", () => {
  const { board, want, ask } = team();
  want("A", "x");
  want("B", "y");
  want("B", "x");
  stopWaiting(board, "B");
  expect(board.find("B").state).toBe("active");
  expect(ask("B").verdict).toBe("hold");
});

test("a refusal is repeated until it is collected, but does not outlast the turn", () => {
  const { board, want, ask } = team();
  want("A", "x");
  want("B", "x");
  replan(board, board.find("B"));
  expect([ask("B").cause, ask("B").cause]).toEqual(["replan", "replan"]);
  goIdle(board, "B", 1000);
  expect(ask("B").verdict).toBe("hold");
});

test("an overridden pair is not held again for the same cause, but is for another", () => {
  const { board, want, end, ask } = team();
  want("A", "xy");
  want("B", "x");
  allow(board, board.find("B"));
  end("B");
  expect(ask("B").verdict).toBe("continue");
  expect(want("B", "xy").verdict).toBe("hold");
});

test("a turn that changed nothing gives its claims up at once; one that did keeps them", () => {
  const { board, change, want, active } = team();
  want("A", "x");
  want("B", "y");
  change("B");
  for (const id of "AB") goIdle(board, id, 60_000);
  expect([active(), board.find("B").idleUntil]).toEqual(["B", 60_000]);
  change("B");
  expect(board.find("B").idleUntil).toBeNull();
});

test("a waiter gets a handoff from each holder that it waited for, and none from a fellow waiter", () => {
  const { edit, report, want, end, ask } = team();
  want("A", "x");
  want("B", "x");
  want("C", "x");
  edit("A", "x");
  report("A");
  end("B");
  end("A");
  expect(ask("C").handoffs).toMatchObject([{ intent: "A", branch: "topic", changedFiles: ["a.js"] }]);
});

test("a held edit is not granted behind its back, and a newcomer does not slip in before it asks again", () => {
  const { board, want, edit, end, ask } = team();
  want("A", "x");
  want("B", "y");
  expect(edit("B", "x").verdict).toBe("hold");
  want("C", "x");
  end("A");
  expect(board.get("B")).toMatchObject({ state: "held", pending: [], request: { conflicts: [] } });
  expect(ask("C")).toMatchObject({ verdict: "hold", conflicts: [{ intent: "B", activity: "queued" }] });
  expect(edit("B", "x").verdict).toBe("continue");
  expect(ask("C")).toMatchObject({ verdict: "hold", conflicts: [{ intent: "B", activity: "working" }] });
});

test("cancelling a hold, or giving up the held call, leaves the intent what it had", () => {
  const { board, want, edit, symbolsOf } = team();
  want("A", "x");
  for (const [id, own, giveUp] of [
    ["B", "y", () => cancelHold(board, board.get("B"))],
    ["C", "z", () => withdrawCall(board, "C", "C x")],
  ]) {
    want(id, own);
    edit(id, "x");
    giveUp();
    expect([board.get(id).state, symbolsOf(id)]).toEqual(["active", own]);
  }
});

test("finished work that carries on is admitted afresh, against whoever has moved in since", () => {
  const { want, edit, report, end, ask, board } = team();
  want("A", "x");
  edit("A", "x");
  report("A");
  end("A");
  expect(want("B", "x", { worktree: "/other" })).toMatchObject({
    verdict: "continue",
    handoffs: [{ intent: "A" }],
  });
  expect(ask("A").verdict).toBe("hold");
  stopWaiting(board, "A");
  expect(board.get("A").state).toBe("unmerged");
});
