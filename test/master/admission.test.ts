import fc from "fast-check";
import { expect, test } from "vitest";
import { findOverlaps } from "../../src/core/collision.ts";
import { intentSchema, isHeld } from "../../src/core/intent.ts";
import * as admission from "../../src/master/admission.ts";
import { Board } from "../../src/master/board.ts";
import { claim } from "../support/claims.ts";

/** Agents named by a letter, each wanting the symbols that it lists. */
function team() {
  const board = new Board([], 0);
  const latest = new Map();
  const ask = (id) => admission.submit(board, ...latest.get(id));
  return {
    board,
    ask,
    hasAsked: (id) => latest.has(id),
    want(id, symbols, { session = id, mayWait = true } = {}) {
      const claimant = {
        id,
        session,
        agent: "test",
        worktree: "/w",
        branch: null,
        owner: { pid: 1, started: "" },
      };
      const revision = (latest.get(id)?.[0].revision ?? 0) + 1;
      const claims = [...symbols].map((symbol) => claim(`change a.js#${symbol}`));
      latest.set(id, [
        { claimant, revision, plan: { summary: `${id} wants ${symbols}`, steps: [] }, mayWait },
        claims,
      ]);
      return ask(id);
    },
    end: (id) => admission.end(board, id, "finished", "done"),
    active: () =>
      board.live
        .filter(({ state }) => state === "active")
        .map(({ id }) => id)
        .join(""),
    symbolsOf: (id) =>
      board
        .find(id)
        .claims.map(({ symbol }) => symbol)
        .join(""),
  };
}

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
  const { board, want, symbolsOf } = team();
  want("A", "x");
  want("A", "y");
  expect(symbolsOf("A")).toBe("y");
  admission.beginChange(board, "A");
  want("A", "z");
  expect(symbolsOf("A")).toBe("yz");
});

test("asking again about a cancelled amendment is a new request, never a continue", () => {
  const { board, want, ask } = team();
  want("A", "x");
  want("B", "y");
  want("B", "x");
  admission.stopWaiting(board, "B");
  expect(board.find("B").state).toBe("active");
  expect(ask("B").verdict).toBe("hold");
});

test("a refusal is repeated until it is collected, but does not outlast the turn", () => {
  const { board, want, ask } = team();
  want("A", "x");
  want("B", "x");
  admission.replan(board, board.find("B"));
  expect([ask("B").cause, ask("B").cause]).toEqual(["replan", "replan"]);
  admission.goIdle(board, "B", 1000);
  expect(ask("B").verdict).toBe("hold");
});

test("an overridden pair is not held again for the same cause, but is for another", () => {
  const { board, want, end, ask } = team();
  want("A", "xy");
  want("B", "x");
  admission.allow(board, board.find("B"));
  end("B");
  expect(ask("B").verdict).toBe("continue");
  expect(want("B", "xy").verdict).toBe("hold");
});

test("a turn that changed nothing gives its claims up at once; one that did keeps them", () => {
  const { board, want, active } = team();
  want("A", "x");
  want("B", "y");
  admission.beginChange(board, "B");
  for (const id of "AB") admission.goIdle(board, id, 60_000);
  expect([active(), board.find("B").idleUntil]).toEqual(["B", 60_000]);
  admission.beginChange(board, "B");
  expect(board.find("B").idleUntil).toBeNull();
});

test("a waiter gets a handoff from each holder that it waited for, and none from a fellow waiter", () => {
  const { board, want, end, ask } = team();
  want("A", "x");
  want("B", "x");
  want("C", "x");
  admission.recordChanges(board, "A", ["a.js"], "topic");
  end("B");
  end("A");
  expect(ask("C").handoffs).toMatchObject([{ intent: "A", branch: "topic", changedFiles: ["a.js"] }]);
});

test("whatever agents do: no colliding grants, no needless wait, no deadlock, and asking again changes nothing", () => {
  const id = fc.constantFrom(..."ABCDEF");
  const symbols = fc
    .subarray([..."vwxyz"], { minLength: 1, maxLength: 3 })
    .map((letters) => letters.join(""));
  const act = fc.constantFrom(
    "want",
    "want",
    "want",
    "want",
    "try",
    "change",
    "ask",
    "idle",
    "end",
    "release",
    "replan",
  );

  fc.assert(
    fc.property(fc.array(fc.tuple(act, id, symbols), { minLength: 20, maxLength: 60 }), (steps) => {
      const { board, want, ask, hasAsked, end } = team();
      for (const [action, agent, wanted] of steps) {
        const intent = board.live.find((candidate) => candidate.id === agent);
        if (action === "want" || action === "try") want(agent, wanted, { mayWait: action === "want" });
        if (action === "change" && intent?.state === "active") admission.beginChange(board, agent);
        if (action === "idle") admission.goIdle(board, agent, 1000);
        if (action === "end") end(agent);
        if (action === "release" && intent) admission.release(board, intent);
        if (action === "replan" && intent && isHeld(intent)) admission.replan(board, intent);
        if (action === "ask" && hasAsked(agent)) {
          const verdict = ask(agent);
          const logged = board.entries.length;
          expect([ask(agent), board.entries.length]).toEqual([verdict, logged]);
        }
        expectSound(board.live);
      }

      // With no deadlock, letting each active intent finish in turn serves every waiter.
      for (const intent of board.live) expect(intentSchema.parse(intent)).toEqual(intent);
      while (board.live.length > 0) {
        const working = board.live.find(({ state }) => state === "active");
        expect(working).toBeDefined();
        end(working.id);
        expectSound(board.live);
      }
    }),
    { seed: 3, numRuns: 300 },
  );
});

function expectSound(live) {
  const collide = (a, b) => findOverlaps(a, b).some(({ severity }) => severity === "hold");
  const doubleGrants = live.filter((a) => live.some((b) => a !== b && collide(a.claims, b.claims)));
  const unexplained = live.filter(isHeld).filter(({ request }) => {
    const blockers = request.conflicts.map(({ intent }) => live.find(({ id }) => id === intent));
    const isInTheWay = (other) =>
      other && collide(request.claims, [...other.claims, ...(other.request?.claims ?? [])]);
    return blockers.length === 0 || !blockers.every(isInTheWay);
  });
  expect({ doubleGrants, unexplained }).toEqual({ doubleGrants: [], unexplained: [] });
}
