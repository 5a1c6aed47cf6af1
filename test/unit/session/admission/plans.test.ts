import fc from "fast-check";
import { expect, test } from "vitest";
import { Plans } from "../../../../src/session/admission/plans.ts";
import { MAIN_AGENT } from "../../../../src/session/checkpoints.ts";

const RUNS = { seed: 1, numRuns: 300 };
const USER_PLAN = { summary: "The user's", steps: [], changes: ["user.js"] };
const EMPTY = { summary: "Only look", steps: [], changes: [] };
const EDITS = { reason: "it edits a file", writes: true };

const working = fc.constantFrom("a", "b", "c").map((name) => ({ summary: name, steps: [], changes: [name] }));
const statement = (plan) =>
  fc.record({
    kind: fc.constant("state"),
    plan,
    relation: fc.constantFrom("replaces", "leads", "follows"),
    subagentsAreRunning: fc.boolean(),
  });
const history = fc.array(
  fc.oneof({ weight: 4, arbitrary: statement(working) }, statement(fc.constant(EMPTY)), {
    weight: 3,
    arbitrary: fc.constantFrom("turn", "drop", "allow", "refuse", "demand").map((kind) => ({ kind })),
  }),
  { maxLength: 20 },
);

function apply(plans, { kind, plan, relation, subagentsAreRunning }) {
  if (kind === "state") return plans.state(plan, relation, { claimed: plans.current, subagentsAreRunning });
  if (kind === "turn") plans.beginTurn();
  if (kind === "drop") plans.drop();
  if (kind === "allow") plans.turn.noteAllowedChange(MAIN_AGENT);
  if (kind === "refuse") plans.turn.noteRefusal({ cause: "overlap" }, MAIN_AGENT);
  if (kind === "demand") plans.demandPlan(MAIN_AGENT, EDITS);
}

function after(events, userPlan) {
  const plans = new Plans();
  if (userPlan) plans.takeUserPlan(userPlan);
  for (const event of events) apply(plans, event);
  return plans;
}

function always(...property) {
  fc.assert(fc.property(...property), RUNS);
}

test("only plans that were stated since the last drop stand, each once", () =>
  always(history, (events) => {
    const stated = events
      .slice(events.findLastIndex(({ kind }) => kind === "drop") + 1)
      .map(({ plan }) => plan);
    const current = after(events).current ?? [];
    expect(stated).toEqual(expect.arrayContaining(current));
    expect(new Set(current.map(({ summary }) => summary)).size).toBe(current.length);
  }));

test("the user's plan comes first whatever the agent does", () =>
  always(history, (events) => {
    expect(after(events, USER_PLAN).current[0]).toBe(USER_PLAN);
  }));

test("a new turn keeps the working plans, and never a plan to change nothing", () =>
  always(history, statement(working), (events, last) => {
    expect(after([...events, { kind: "turn" }]).current ?? []).not.toContainEqual(EMPTY);
    expect(after([...events, last, { kind: "turn" }]).current).toContainEqual(last.plan);
  }));

test("a plan that follows a refusal stands alone, even while subagents run", () =>
  always(history, statement(working), (events, last) => {
    expect(after([...events, { kind: "refuse" }, last]).current).toEqual([last.plan]);
  }));

test("a working plan stands once stated, and ousts another only if waiting calls are to be refused", () =>
  always(history, statement(working), (events, last) => {
    const plans = after(events);
    const earlier = (plans.current ?? []).filter((plan) => plan !== EMPTY);
    const hasReplaced = apply(plans, last);
    expect(plans.current).toEqual(
      hasReplaced ? [last.plan] : expect.arrayContaining([...earlier, last.plan]),
    );
  }));

test("running subagents keep the plans that they rest on", () =>
  always(history, statement(working), statement(working), (events, first, second) => {
    const plans = after([...events, first]);
    const earlier = plans.current;
    expect(apply(plans, { ...second, subagentsAreRunning: true })).toBe(false);
    expect(plans.current).toEqual(expect.arrayContaining(earlier));
  }));

test("a call counts as unplanned only in a session that never states a plan", () =>
  always(history, (events) => {
    const has = (wanted) => events.some(({ kind }) => kind === wanted);
    expect(after(events)).toMatchObject({
      unplanned: has("demand") ? EDITS : undefined,
      hasHadPlan: has("state"),
    });
  }));

test("a refusal that outlasts its turn leaves the next turn alone", () =>
  always(history, fc.constantFrom("turn", "drop"), (events, kind) => {
    const plans = after(events);
    const { turn } = plans;
    apply(plans, { kind });
    turn.noteRefusal({ cause: "overlap" }, MAIN_AGENT);
    expect(plans.turn).toMatchObject({ stage: "carried over", replans: 0 });
  }));
