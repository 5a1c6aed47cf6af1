import fc from "fast-check";
import { expect, test } from "vitest";
import { claimsOf, isGranted, isHeld } from "../../src/intents/intent.ts";
import { intentSchema } from "../../src/intents/intent-schema.ts";
import { applyWorkOutcome, goIdle } from "../../src/intents/moves/endings.ts";
import { cancelHold, release, replan } from "../../src/intents/moves/overrides.ts";
import { awaitInput, takeOver } from "../../src/intents/moves/resumption.ts";
import { team } from "../support/team.ts";

const AGENTS = [..."ABCDEFGH"];
const symbols = fc.subarray([..."uvwxyz"], { minLength: 1, maxLength: 3 }).map((letters) => letters.join(""));
const ACTIONS =
  "want want want want try edit edit edit report work work ask idle finish finish die release replan cancel land pause resume".split(
    " ",
  );
const steps = fc.array(fc.tuple(fc.constantFrom(...ACTIONS), fc.constantFrom(...AGENTS), symbols), {
  minLength: 30,
  maxLength: 80,
});

test("whatever agents do, no two grants collide, every wait has a reason, and asking again changes nothing", () => {
  const seen = new Set();
  fc.assert(
    fc.property(steps, (script) => {
      const agents = team();
      for (const step of script) {
        act(agents, ...step);
        expectSound(agents.live());
      }
      for (const intent of agents.counted()) expect(intentSchema.parse(intent)).toEqual(intent);
      for (const { event, message } of agents.board.entries)
        seen.add(message.includes("deadlock") ? "deadlock" : event);
    }),
    { seed: 3, numRuns: 300 },
  );
  expect([...seen]).toEqual(expect.arrayContaining(["hold", "deadlock", "merge", "close", "release"]));
});

test("no waiter is deadlocked or starved, though newcomers keep arriving", () => {
  fc.assert(
    fc.property(steps, fc.infiniteStream(symbols), (script, wishes) => {
      const agents = team();
      for (const step of script) act(agents, ...step);

      // Newcomers never finish, so one that overtook a waiter would hold it for good.
      const isStillWaiting = () =>
        agents.live().some((intent) => isHeld(intent) && AGENTS.includes(intent.id));
      for (let round = 0; isStillWaiting(); round++) {
        expect(round).toBeLessThan(AGENTS.length);
        agents.want(`newcomer ${round}`, wishes.next().value);
        const finishing = agents.live().find(({ state, id }) => state === "active" && AGENTS.includes(id));
        expect(finishing, "the waiters wait for someone who is at work").toBeDefined();
        agents.end(finishing.id);
        askAgain(agents);
        expectSound(agents.live());
      }
    }),
    { seed: 4, numRuns: 300 },
  );
});

function act(agents, action, id, wanted) {
  const { board } = agents;
  const intent = agents.counted().find((candidate) => candidate.id === id);
  if (action === "want" || action === "try") agents.want(id, wanted, { mayWait: action === "want" });
  if (action === "edit" && agents.hasAsked(id)) agents.edit(id, wanted);
  if (action === "work") for (const each of ["want", "edit", "report"]) act(agents, each, id, wanted);
  if (action === "report" && intent) agents.report(id);
  if (action === "idle") goIdle(board, id, 1000);
  if (action === "pause") awaitInput(board, id);
  if (action === "resume") takeOver(board, id, { pid: 2, started: "" }, intent?.owner ?? null);
  if (action === "finish" || action === "die") agents.end(id, action === "die" ? "interrupted" : "finished");
  if (action === "release" && intent) release(board, intent);
  if (action === "replan" && intent && isHeld(intent)) replan(board, intent);
  if (action === "cancel" && intent && isHeld(intent)) cancelHold(board, intent);
  if (action === "land") applyWorkOutcome(board, id, { state: "merged", why: "landed" });
  if (action === "ask" && agents.hasAsked(id)) {
    const verdict = agents.ask(id);
    const logged = board.entries.length;
    expect([agents.ask(id), board.entries.length]).toEqual([verdict, logged]);
  }
  askAgain(agents);
}

/** As a woken shim does, for an edit whose turn has come. */
function askAgain({ live, edit }) {
  for (;;) {
    const next = live().find(({ request }) => request?.change && request.conflicts.length === 0);
    if (!next) return;
    edit(next.id, next.request.change.edits[0].after.slice(1));
  }
}

function expectSound(live) {
  const symbolsIn = (claims) => claims.map(({ symbol }) => symbol);
  const collide = (a, b) => symbolsIn(a).some((symbol) => symbolsIn(b).includes(symbol));
  const granted = live.filter(isGranted);
  const doubleGrants = granted.filter((a) =>
    granted.some((b) => a !== b && collide(claimsOf(a), claimsOf(b))),
  );
  const unexplained = live.filter(isHeld).filter(({ request }) => {
    const blockers = request.conflicts.map(({ intent }) => live.find(({ id }) => id === intent));
    const isInTheWay = (other) =>
      other &&
      (request.change || collide(request.claims, [...claimsOf(other), ...(other.request?.claims ?? [])]));
    return blockers.length === 0 || !blockers.every(isInTheWay);
  });
  expect(doubleGrants.map(({ id }) => id)).toEqual([]);
  expect(unexplained.map(({ id }) => id)).toEqual([]);
}
