import { expect, test } from "vitest";
import { CART, FLOOR, openShop } from "../../support/shop.ts";

const WORKS = { changes: [`${CART}#Cart.total`] };

async function openGatedShop(gates, options = {}) {
  const shop = await openShop({ together: true });
  return { ...shop, agent: await shop.start("A", { plan: WORKS, gates, ...options }) };
}

test("gates run when a turn that changed something ends, and not for a question", async () => {
  const { agent } = await openGatedShop(["true"]);
  await agent.read();
  expect(await agent.stop()).toEqual({});
  agent.prompt();
  await agent.edit(...FLOOR);
  expect(await agent.stop({ background: "commands" })).toEqual({});
  expect(await agent.stop()).toEqual({ gates: "passed" });
  agent.prompt();
  expect(await agent.stop()).toEqual({});
  expect(agent.gateRuns).toHaveLength(1);
});

test("finishing again with no change runs them again, and after the third failure a question does not", async () => {
  const { agent, intentOf } = await openGatedShop(["false"]);
  await agent.edit(...FLOOR);
  const rejection = expect.stringContaining("[VERIFICATION GATE FAILED: false");
  expect(await agent.stop()).toEqual({ gates: "failed", resumeWith: rejection });
  expect(await intentOf("A")).toMatchObject({ idle: false, gates: "failed" });
  expect(await agent.stop()).toMatchObject({ gates: "failed" });
  expect(await agent.stop()).toEqual({
    gates: "exhausted",
    rejection,
    tellUser: expect.stringContaining("3 times"),
  });
  agent.prompt();
  expect(await agent.stop()).toEqual({});
  agent.prompt();
  await agent.write("more.txt", "more");
  expect(await agent.stop()).toMatchObject({ gates: "failed" });
});

test("under a plan to change nothing, only a command that wrote makes them due", async () => {
  const { agent } = await openGatedShop(["true"], { plan: { changes: [] } });
  await agent.shell("node -e 0");
  expect(await agent.stop()).toEqual({});
  agent.prompt();
  agent.statePlan({ changes: [] });
  await agent.shell("touch made.txt");
  expect(await agent.stop()).toEqual({ gates: "passed" });
});

test("with no plan, an agent may run its gate as given, and can still be verified", async () => {
  const { agent } = await openGatedShop(["node -e 0"], { plan: null });
  expect(await agent.shell("node -e 0")).toMatchObject({ ran: true });
  expect(await agent.shell("node -e 0 other")).toMatchObject({ ran: false });
  expect(await agent.stop({ alwaysVerify: true })).toEqual({ gates: "passed" });
});

test.each([
  ["an interrupt", (agent) => agent.endTurn(), {}],
  ["a prompt", (agent) => agent.prompt(), { gates: "passed" }],
  ["a change", (agent) => agent.write("late.txt", "late"), { gates: "passed" }],
])("%s aborts running gates", async (_, overtake, atNextStop) => {
  const { agent, sandbox, intentOf } = await openGatedShop(["test -e begun || { touch begun; sleep 600; }"]);
  await agent.edit(...FLOOR);
  const stopping = agent.stop();
  await expect.poll(() => sandbox.read("begun")).toBe("");
  await overtake(agent);
  expect([await stopping, agent.gateRuns, (await intentOf("A")).gates]).toEqual([{}, [], null]);
  expect(await agent.stop()).toEqual(atNextStop);
});

test("what a gate writes is not the agent's work", async () => {
  const { agent, intentOf } = await openGatedShop(["touch coverage.txt"]);
  await (await agent.shell("touch made.txt", { pause: true })).run();
  await agent.shell("true && node -e 0", { pause: true });
  await agent.stop();
  await agent.finish();
  expect((await intentOf("A")).changed_files).toEqual(["made.txt"]);
});

test("a failure names the live edits of others in the same checkout, and no others", async () => {
  const { agent, start, sandbox } = await openGatedShop(["false"]);
  await agent.edit(...FLOOR);
  await (await start("Far", { cwd: sandbox.addWorktree("far") })).write("far.txt", "far");
  expect((await agent.stop()).resumeWith).not.toContain("colleague");
  const near = await start("Near");
  await near.write("near.txt", "near");
  await near.edit(CART, "length === 0", "length < 1");
  const { resumeWith } = await agent.stop();
  expect(resumeWith).toContain(
    'A colleague working on "Near" has unfinished edits in your checkout. These changed files are theirs, not yours: near.txt.',
  );
  expect(resumeWith).not.toMatch(/tether|far/i);
});

test.each([
  ["passed", ["true"], false, "Their work passed its checks."],
  ["failed", ["false"], false, "Their work failed its checks when they were last run."],
  ["passed before a last change", ["true"], true, undefined],
  ["are none", undefined, false, undefined],
])("a handoff tells of gates that %s", async (_, gates, changesAgain, told) => {
  const { agent, start } = await openGatedShop(gates);
  await agent.edit(...FLOOR);
  const { later } = await (await start("B", { plan: WORKS })).write("b.txt", "b");
  await agent.stop();
  if (changesAgain) await agent.write("late.txt", "late");
  await agent.finish();
  const handoff = (await later).told;
  expect(handoff).toContain('finished "A"');
  expect(/Their work .*?\./.exec(handoff)?.[0]).toBe(told);
});
