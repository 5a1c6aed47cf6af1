// What a held Claude Code does, and what its user can do about it.
import { describe, expect, test } from "vitest";
import {
  callsWait,
  logOf,
  MODES,
  newSandbox,
  reaches,
  SIGN_IN,
  STORE,
  startAgent,
  startClaude,
  startColleague,
  startCommand,
  startTui,
  write,
} from "../support/acting.ts";
import { turnPauses } from "../support/harness.ts";
import { bash, call, gate, say, statePlan } from "../support/scripted-model.mjs";

async function heldAgent(mode, { then = () => [], ...options } = {}) {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)], ...then(sandbox)]);
  const agent = await startAgent(mode, sandbox, model, options);
  await expect.poll(agent.shown).toContain("held by");
  const { id } = await reaches(sandbox, SIGN_IN.summary, "held");
  await callsWait(sandbox);
  return { sandbox, colleague, model, agent, id };
}

describe.each(MODES)("%s", (mode) => {
  test("`allow` lets the held write through, and the agent hears of the colleague but not of tether", async () => {
    const { sandbox, model, agent, id } = await heldAgent(mode);
    expect(await sandbox.tether(["allow", id.slice(0, 6)])).toMatchObject({ code: 0 });
    await expect.poll(agent.said).toContain("Done.");
    expect(sandbox.read("out.txt")).toBe("written");
    expect(model.requests[1].news).toContain('working on "Rewrite sign-in"');
    expect(model.requests[1].news.replaceAll(sandbox.root, "")).not.toMatch(/tether(?!-plan-)/i);
  });

  test("`replan` refuses the call, and the agent's new plan goes ahead", async () => {
    const then = (sandbox) => [[statePlan(STORE), write(sandbox, "other.txt")]];
    const { sandbox, model, agent, id } = await heldAgent(mode, { then });
    await sandbox.tether(["replan", id]);
    await expect.poll(agent.said).toContain("Done.");
    expect(model.requests[1].news).toMatch(/claims all of src\/auth\.js.*State a new plan/);
    expect([sandbox.read("out.txt"), sandbox.read("other.txt")]).toEqual([undefined, "written"]);
  });

  test("`release` cancels the wait and ends the turn", async () => {
    const { sandbox, model, agent, id } = await heldAgent(mode);
    await sandbox.tether(["release", id]);
    await expect.poll(agent.shown).toContain("cancelled");
    expect(await agent.quit()).toMatchObject({ code: mode === "headless" ? 75 : 0 });
    expect(model.requests).toHaveLength(1);
    expect(sandbox.read("out.txt")).toBeUndefined();
  });

  test.each([
    ["--on-conflict fail", { flags: ["--on-conflict", "fail"] }],
    ["a hold that times out", { env: { TETHER_HOLD_TIMEOUT_SECS: "0.5" } }],
  ])("%s exits 75 and names the holder", async (_name, options) => {
    const sandbox = newSandbox();
    await startColleague(sandbox);
    const agent = await startAgent(
      mode,
      sandbox,
      await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]),
      options,
    );
    expect(await (agent.terminal?.ended ?? agent.quit())).toMatchObject({ code: 75 });
    expect(agent.shown()).toContain('claims all of src/auth.js: "Rewrite sign-in"');
    if (!agent.terminal) expect(agent.shown().split("Wait, or").length).toBeLessThanOrEqual(2);
    expect(sandbox.read("out.txt")).toBeUndefined();
  });
});

test("a headless hold is one line on stderr, besides its advice, and stdout stays the agent's own", async () => {
  const { colleague, agent } = await heldAgent("headless", {
    args: ["--permission-mode=acceptEdits", "--output-format=json"],
  });
  expect(agent.shown()).toMatch(
    /^tether: held by sh \w{8} on main, which claims all of src\/auth\.js: "Rewrite sign-in"\..*\ntether: the two share one checkout\..*\n$/,
  );
  await colleague.finish();
  expect(JSON.parse((await agent.quit()).stdout)).toMatchObject({ result: "Done." });
});

test("`stop` ends a held agent", async () => {
  const { sandbox, agent, id } = await heldAgent("headless");
  expect(await sandbox.json(["stop", id])).toMatchObject({ id, state: "abandoned" });
  expect((await agent.quit()).code).not.toBe(0);
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("--on-conflict replan asks twice for another plan, then waits", async () => {
  const then = (sandbox) => Array(2).fill([statePlan(SIGN_IN), write(sandbox)]);
  const { sandbox, colleague, model, agent } = await heldAgent("headless", {
    then,
    flags: ["--on-conflict", "replan"],
  });
  await expect
    .poll(() => model.requests.map(({ news }) => news.includes("State a new plan")))
    .toEqual([false, true, true]);
  await colleague.finish();
  expect(await agent.quit()).toMatchObject({ code: 0 });
  expect(sandbox.read("out.txt")).toBe("written");
});

test("after a colleague changed files, every edit of the held message is refused once", async () => {
  const sandbox = newSandbox();
  const colleague = await startColleague(sandbox);
  const model = await sandbox.model([
    [statePlan(SIGN_IN), write(sandbox, "stale-1"), write(sandbox, "stale-2")],
    [write(sandbox)],
  ]);
  const run = startClaude(sandbox, model);
  await expect.poll(() => run.stderr).toContain("held by");
  sandbox.write("src/auth.js", "function signIn(token) {}\n");
  await colleague.finish();
  await run.ended;
  expect(model.requests[1].news).toContain("They changed src/auth.js. They worked in your checkout. Re-read");
  expect(sandbox.git("status", "--porcelain")).toBe(" M src/auth.js\n?? out.txt\n");
});

test("of two agents that each want the other's work, the second is refused and told why", async () => {
  const sandbox = newSandbox();
  const [firstAmends, secondAmends] = [gate(), gate()];
  const amended = (summary) => statePlan({ summary, changes: [...SIGN_IN.changes, ...STORE.changes] });
  const first = await sandbox.model([
    [statePlan(SIGN_IN), write(sandbox, "a")],
    firstAmends.before([amended("First"), write(sandbox, "b")]),
  ]);
  const second = await sandbox.model([
    [statePlan(STORE), write(sandbox, "c")],
    secondAmends.before([amended("Second"), write(sandbox, "d")]),
  ]);
  const runs = [startClaude(sandbox, first), startClaude(sandbox, second)];
  await Promise.all([firstAmends.reached, secondAmends.reached]);
  firstAmends.open();
  await reaches(sandbox, "First", "held");
  secondAmends.open();
  await Promise.all(runs.map(({ ended }) => ended));
  expect(second.requests[2].news).toContain("They are waiting for you");
  expect(first.requests[2].news).toContain("While you waited");
  expect(sandbox.read("d")).toBeUndefined();
});

test("a verdict that arrives while the user types leaves their draft alone", async () => {
  const { colleague, model, agent } = await heldAgent("TUI");
  agent.terminal.press("half a li");
  await agent.terminal.shows(/^❯\shalf a li\s*$/m);
  await colleague.finish();
  await agent.terminal.shows("Done.");
  agent.terminal.press("ne");
  await agent.terminal.shows(/^❯\shalf a line\s*$/m);
  expect(model.heard()).not.toContain("half a li");
});

test("Esc cancels a hold, and the blocker's end then writes nothing", async () => {
  const { sandbox, colleague, agent, id } = await heldAgent("TUI");
  agent.terminal.press("\x1b");
  await reaches(sandbox, SIGN_IN.summary, "abandoned");
  await expect.poll(agent.shown).not.toContain("held by");
  expect(await sandbox.tether(["allow", id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not held"),
  });
  await colleague.finish();
  await agent.quit();
  expect(sandbox.read("out.txt")).toBeUndefined();
});

describe("between turns", () => {
  async function idleHolder(replies, files = {}) {
    const sandbox = newSandbox();
    for (const [path, content] of Object.entries(files)) sandbox.write(path, content);
    const terminal = await startTui(sandbox, await sandbox.model(replies(sandbox)));
    await terminal.submit("Do the task");
    return { sandbox, terminal };
  }
  const saysAfterAChange = (words) => (sandbox) => [[statePlan(SIGN_IN), write(sandbox)], [say(words)]];

  test("a holder that has asked a question keeps its claims, and its waiter sees why", async () => {
    const { sandbox, terminal } = await idleHolder(saysAfterAChange("Shall I go on?"));
    await reaches(sandbox, SIGN_IN.summary, { state: "active", idle: true });
    const waiter = startCommand(sandbox, { ...SIGN_IN, summary: "Waiter" });
    await expect.poll(() => waiter.stderr).toContain("on main (waiting for its user's answer)");
    expect(waiter.stdout).toBe("");
    await terminal.submit("/exit");
    await expect.poll(() => waiter.stdout).toBe("started\n");
  });

  test("its claims lapse after idle_release, though it has left a server running", async () => {
    const serves = call("Bash", {
      command: "node -e 'http.createServer().listen(0, \"127.0.0.1\")'",
      run_in_background: true,
    });
    const replies = (sandbox) => [
      [statePlan(SIGN_IN), write(sandbox), serves],
      [say("Done. Anything else?")],
    ];
    const { sandbox } = await idleHolder(replies, { "tether.yaml": "idle_release: 1s\n" });
    await reaches(sandbox, SIGN_IN.summary, "unmerged");
    expect((await logOf(sandbox)).at(-1)).toMatchObject({
      event: "close",
      message: expect.stringContaining("it stayed idle"),
    });
  });

  test("an interrupted turn is paused", async () => {
    const thinking = gate();
    const { sandbox, terminal } = await idleHolder((sandbox) => [
      [statePlan(SIGN_IN), write(sandbox)],
      thinking.before(),
    ]);
    await thinking.reached;
    await reaches(sandbox, SIGN_IN.summary, { idle: false });
    terminal.press("\x1b");
    await reaches(sandbox, SIGN_IN.summary, { state: "active", idle: true, paused: "interrupted" });
  });

  test("a turn has not ended while its background task runs", async () => {
    const task = (sandbox) =>
      call("Bash", {
        command: `until [ -e ${sandbox.root}/go ]; do sleep 0.1; done; touch out.txt`,
        run_in_background: true,
      });
    const { sandbox, terminal } = await idleHolder((sandbox) => [
      [statePlan(SIGN_IN), task(sandbox)],
      [say("Started.")],
    ]);
    await terminal.shows("Started.");
    await turnPauses(sandbox);
    await reaches(sandbox, SIGN_IN.summary, { state: "active", idle: false });
    sandbox.write(`${sandbox.root}/go`, "");
    await reaches(sandbox, SIGN_IN.summary, { idle: true });
  });

  test("a switch of branch shows in the intent", async () => {
    const { sandbox } = await idleHolder(() => [[statePlan(SIGN_IN), bash("git switch -c harden")]]);
    await reaches(sandbox, SIGN_IN.summary, { branch: "harden" });
  });
});
