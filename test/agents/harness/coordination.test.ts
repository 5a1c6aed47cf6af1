import { expect, test } from "vitest";
import { reaches, SIGN_IN, startClaude, startColleague, write } from "../../support/acting.ts";
import { act, latestSession, newHarness } from "../../support/harness.ts";
import { freePort } from "../../support/postgres.ts";
import { gate, statePlan } from "../../support/scripted-model.mjs";

const GOAL = "Add a user argument to src/auth.js#signIn";
const ADD_ARGUMENT = act("edit replace src/auth.js 'signIn()' 'signIn(user)'");

test("a run holds real Claude Code, which is then told what changed and that the gates passed", async () => {
  const working = gate();
  const { sandbox, run } = await newHarness([ADD_ARGUMENT, working.before([act("done")])]);
  const running = run("--verify", "grep -q user src/auth.js", GOAL);
  await working.reached;

  const claudeModel = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)], [write(sandbox)]]);
  const claude = startClaude(sandbox, claudeModel);
  const { id } = await reaches(sandbox, GOAL, "active");
  await reaches(sandbox, SIGN_IN.summary, { state: "held", blocked_by: [id] });
  expect(sandbox.read("out.txt")).toBeUndefined();

  working.open();
  expect(await running).toMatchObject({ code: 0 });
  expect(await claude.ended).toMatchObject({ code: 0 });
  expect(sandbox.read("out.txt")).toBe("written");
  expect(claudeModel.requests[1].news).toMatch(/finished "Add a user argument.*passed.*signIn\(user\)/s);
});

test("real Claude Code holds a run, which calls no model until it may go on", async () => {
  const { sandbox, model } = await newHarness([ADD_ARGUMENT, act("done")]);
  const working = gate();
  const claude = startClaude(
    sandbox,
    await sandbox.model([[statePlan(SIGN_IN), write(sandbox)], working.before()]),
  );
  await working.reached;

  const running = sandbox.start(["tether", "run", GOAL]);
  await reaches(sandbox, GOAL, { state: "held", agent: "tether" });
  await expect.poll(() => running.stderr).toMatch(/held by claude/);
  expect(model.requests).toEqual([]);

  working.open();
  await claude.ended;
  expect(await running.ended).toMatchObject({ code: 0 });
  expect(model.requests[0].news).toMatch(
    /^Add a user.*a colleague on branch main finished "Harden sign-in"/ms,
  );
  expect(sandbox.read("src/auth.js")).toContain("signIn(user)");
});

test("an edit that the goal did not foresee is held before it is written", async () => {
  const { sandbox } = await newHarness([ADD_ARGUMENT, act("done")]);
  await startColleague(sandbox);
  const running = sandbox.start(["tether", "run", "Polish the wording"]);
  await expect.poll(() => running.stderr).toMatch(/1 {2}edit replace.*held by/s);
  expect(sandbox.git("status", "--porcelain")).toBe("");
  await sandbox.json(["allow", (await latestSession(sandbox)).id]);
  expect(await running.ended).toMatchObject({ code: 0 });
  expect(sandbox.read("src/auth.js")).toContain("signIn(user)");
});

test("a run that is asked to plan around a colleague is told so in words that it can act on", async () => {
  const { sandbox, model } = await newHarness([
    ADD_ARGUMENT,
    act("edit write notes.txt", "later\n"),
    act("done"),
  ]);
  await startColleague(sandbox);
  const running = sandbox.start(["tether", "run", "Polish the wording"]);
  await sandbox.json(["replan", (await reaches(sandbox, "Polish the wording", "held")).id]);
  expect(await running.ended).toMatchObject({ code: 0 });
  expect(model.requests[1].news).toMatch(/"Rewrite sign-in".*Find a way that leaves their part alone/);
  expect(sandbox.git("status", "--porcelain")).toBe("?? notes.txt\n");
});

test.each([GOAL, "Polish the wording"])(
  "a hold that times out fails the run, with nothing changed: %s",
  async (goal) => {
    const { sandbox } = await newHarness([ADD_ARGUMENT, act("done")]);
    await startColleague(sandbox);
    const ended = await sandbox.tether(["run", "--json", goal], { env: { TETHER_HOLD_TIMEOUT_SECS: "0.2" } });
    expect(ended.code).toBe(5);
    expect(JSON.parse(ended.stdout)).toMatchObject({
      failure: "held",
      error: expect.stringContaining("gave up"),
    });
    expect(sandbox.git("status", "--porcelain")).toBe("");
  },
);

test("a held run can be stopped", async () => {
  const { sandbox, run } = await newHarness([]);
  await startColleague(sandbox);
  const id = (await run("--headless", GOAL)).stdout.trim();
  await reaches(sandbox, GOAL, "held");
  expect(await sandbox.json(["stop", id])).toMatchObject({ failure: "stopped" });
  await reaches(sandbox, GOAL, "abandoned");
});

test("with no master to be had, nothing runs", async () => {
  const { sandbox, model } = await newHarness([ADD_ARGUMENT]);
  sandbox.write("tether.yaml", "repository_id: shop\n");
  const env = { TETHER_MASTER_URL: `ws://127.0.0.1:${await freePort()}` };
  const ended = await sandbox.tether(["run", GOAL], { env });
  expect(ended).toMatchObject({ code: 5, stderr: expect.stringContaining("is unreachable") });
  expect(model.requests).toEqual([]);
});

test("a failing gate names the files that are a colleague's", async () => {
  const working = gate();
  const { model, run } = await newHarness([
    ADD_ARGUMENT,
    working.before([act("done")]),
    act("done"),
    act("done --ask Why?"),
  ]);
  const first = run(GOAL);
  await working.reached;
  expect(await run("--verify", "false", "Expire src/store.js#SessionStore")).toMatchObject({ code: 2 });
  expect(model.requests[3].news).toMatch(/GATE FAILED.*colleague.*src\/auth\.js/s);
  working.open();
  await first;
});
